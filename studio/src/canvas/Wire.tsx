import { BaseEdge, type EdgeProps, getBezierPath, getSmoothStepPath } from "@xyflow/react";
import clsx from "clsx";
import { memo } from "react";
import { useRun } from "../run/store";
import type { BoardEdge } from "./board";
import { PORT_HEIGHT } from "./geometry";

const CLEARANCE = 16;

export const Wire = memo(function Wire(props: EdgeProps<BoardEdge>) {
  const { source, target, sourceX, targetX, targetY, data } = props;
  const kind = data?.link.kind;
  const status = useRun(({ run: { nodes } }) => {
    const receiver = nodes.get(target) ?? (kind === "wire" ? nodes.get(source) : undefined);
    return nodes.get(source)?.status === "skipped" ? "skipped" : receiver?.status;
  });
  // A wire that runs backwards goes round, over its target, and not across its source.
  const [path] =
    kind === "wire" && targetX < sourceX
      ? getSmoothStepPath({
          ...props,
          offset: CLEARANCE,
          borderRadius: 12,
          centerY: targetY - 2 * PORT_HEIGHT,
        })
      : getBezierPath(props);
  return (
    <g className={clsx("link", kind, status, { faulty: data?.link.faulty })}>
      <BaseEdge path={path} interactionWidth={kind === "tool" ? 8 : 20} />
      {kind === "wire" && <path className="arrow" d={`M${targetX - 5} ${targetY - 4}l5 4l-5 4z`} />}
    </g>
  );
});
