import { type ConnectionLineComponentProps, getBezierPath, type XYPosition } from "@xyflow/react";
import clsx from "clsx";
import { createPortal } from "react-dom";
import { TOOL_HANDLE } from "../flow/items";
import { Notice } from "../ui/Notice";
import { toScreen } from "./camera";
import { nodeAt, targetIn, useFits } from "./wiring";

/** The wire in the hand. Over a node that cannot take it, it says why. */
export function LooseWire(props: ConnectionLineComponentProps) {
  const { fromX, fromY, toX, toY, fromHandle, toHandle } = props;
  const fits = useFits();
  const tip = toScreen({ x: toX, y: toY });
  const node = toHandle?.nodeId ?? nodeAt(tip.x, tip.y);
  const over = fits && node !== fromHandle.nodeId ? targetIn(fits, node, toHandle?.id) : undefined;
  const [path] = getBezierPath({
    sourceX: fromX,
    sourceY: fromY,
    sourcePosition: props.fromPosition,
    targetX: toX,
    targetY: toY,
    targetPosition: props.toPosition,
  });
  const kind = fromHandle.id === TOOL_HANDLE ? "tool" : "wire";
  return (
    <g className={clsx("link loose", kind, { faulty: over?.problem })}>
      <path className="react-flow__edge-path" d={path} />
      <circle className="arrow" cx={toX} cy={toY} r={3.5} />
      {over?.problem &&
        createPortal(
          <div className="floating objection" style={{ left: tip.x + 14, top: tip.y + 14 }}>
            <Notice status="failed" remedy={over.problem.remedy}>
              {over.problem.message}
            </Notice>
          </div>,
          document.body,
        )}
    </g>
  );
}

/** A wire that was let go on empty canvas stays while its node is chosen. */
export function WaitingWire({ from, to }: { from: XYPosition; to: XYPosition }) {
  const middle = (from.x + to.x) / 2;
  const path = `M${from.x} ${from.y}C${middle} ${from.y} ${middle} ${to.y} ${to.x} ${to.y}`;
  return createPortal(
    <svg className="waiting-wire" aria-hidden>
      <path d={path} />
    </svg>,
    document.body,
  );
}
