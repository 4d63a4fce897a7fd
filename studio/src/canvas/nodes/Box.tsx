import type { NodeProps, Rect } from "@xyflow/react";
import { Plus } from "lucide-react";
import { memo, type MouseEvent } from "react";
import { IconButton } from "../../ui/Button";
import { offerNodes } from "../adding";
import { type BoardNode, useBoard } from "../board";
import { type Interior, PORT_HEIGHT } from "../geometry";
import { Frame } from "./Frame";

const css = ({ x, y, width, height }: Rect) => ({ left: x, top: y, width, height });

export const Box = memo(
  function Box({ id, data: { item, inside } }: NodeProps<BoardNode>) {
    const index = useBoard(({ landing }) => (landing?.node === id ? landing.index : undefined));
    if (!inside) return null;
    const add = ({ clientX: x, clientY: y }: MouseEvent) =>
      offerNodes({ at: { x, y }, into: { node: id, index: inside.slots.length } });
    const actions = (
      <IconButton small className="nodrag on-hover" label="Add inside" icon={Plus} onClick={add} />
    );
    const title = item.kind?.title;
    return (
      <Frame item={item} note={item.label === title ? "" : title} actions={actions}>
        {inside.slots.map((slot, at) => (
          <div key={at} className="slot" style={css(slot)} />
        ))}
        {inside.spare && (
          <div className="slot spare" style={css(inside.spare)}>
            <button className="row nodrag" onClick={add}>
              <Plus />
              {inside.stacked ? "Add a branch" : "Add or drop a step"}
            </button>
          </div>
        )}
        <svg className="order" aria-hidden>
          {!inside.stacked && <path d={arrows(inside.slots)} />}
          {item.type === "loop" && <WayBack inside={inside} />}
          {index !== undefined && <path className="caret" d={caret(inside, index)} />}
        </svg>
      </Frame>
    );
  },
  (before, after) => before.data === after.data,
);

const arrows = (slots: Rect[]) =>
  slots
    .slice(1)
    .map(({ x, y }) => `M${x - 21} ${y + PORT_HEIGHT}h14m-4 -4l4 4l-4 4`)
    .join("");

function WayBack({ inside: { slots, height } }: { inside: Interior }) {
  const [first, last] = [slots[0], slots.at(-1)];
  if (!first || !last) return null;
  const [from, to, floor] = [last.x + last.width - 40, first.x + 40, height - 13];
  const down = `M${from} ${last.y + last.height + 5}V${floor - 6}q0 6 -6 6`;
  const up = `H${to + 6}q-6 0 -6 -6V${first.y + first.height + 5}m-4 4l4 -4l4 4`;
  return <path d={down + up} />;
}

/** A line where a dragged node would go. */
function caret({ slots, stacked }: Interior, index: number): string {
  const slot = slots[index] ?? slots.at(-1);
  if (!slot) return "";
  const after = index === slots.length;
  return stacked
    ? `M${slot.x} ${after ? slot.y + slot.height + 8 : slot.y - 8}h${slot.width}`
    : `M${after ? slot.x + slot.width + 8 : slot.x - 8} ${slot.y}v${slot.height}`;
}
