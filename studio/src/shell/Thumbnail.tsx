import { getBezierPath, Position, type Rect } from "@xyflow/react";
import { memo } from "react";
import type { FlowView } from "../api/generated";
import { arrange } from "../canvas/arrange";
import { kindOf } from "../flow/catalogue";
import { itemsOf, linksOf } from "../flow/items";
import { NodeIcon } from "../ui/NodeIcon";

const TILE = { width: 96, height: 96 };

/** A flow in miniature: an icon for each node, without its windows. */
export const Thumbnail = memo(function Thumbnail({ view }: { view: FlowView }) {
  const items = new Map([...itemsOf(view)].filter(([, item]) => item.shape !== "window"));
  const links = linksOf(view).filter(({ to }) => items.has(to.node));
  const rects = new Map<string, Rect>();
  const placed = arrange(
    items,
    links,
    () => TILE,
    () => null,
  );
  for (const { item, x, y, width, height } of placed) {
    // A box has no heading here, so it is drawn around its members alone.
    const box = rects.get(item.container ?? "");
    const at = box ? { x: box.x + x, y: box.y + y - 32 } : { x, y: item.members ? y - 16 : y };
    rects.set(item.id, { ...at, width, height: item.members ? TILE.height + 32 : height });
  }
  const all = [...rects.values()];
  const [left, top] = [Math.min(...all.map((r) => r.x)), Math.min(...all.map((r) => r.y))];
  const width = Math.max(...all.map((r) => r.x + r.width)) - left;
  const height = Math.max(...all.map((r) => r.y + r.height)) - top;
  return (
    <svg
      viewBox={`${left - 4} ${top - 4} ${width + 8} ${height + 8}`}
      width={width * 0.42}
      aria-hidden
    >
      {links.map(({ id, kind, from, to }) => {
        const [a, b] = [rects.get(from.node), rects.get(to.node)];
        return a && b && <path key={id} className={kind} d={curve(a, b, kind === "tool")} />;
      })}
      {placed.map(({ item }) => {
        const rect = rects.get(item.id);
        return (
          <g key={item.id} className={item.shape} data-group={item.kind?.group}>
            <rect {...rect} rx={26} />
            {rect && !item.members && (
              <g transform={`translate(${rect.x + 24} ${rect.y + 24}) scale(2)`}>
                <NodeIcon icon={item.kind?.icon} />
              </g>
            )}
            {rect &&
              item.badges.slice(0, 3).map((name, index) => (
                <g
                  key={name}
                  data-group="Tools"
                  transform={`translate(${rect.x + 66 + index * 54} ${rect.y + 66})`}
                >
                  <rect width={50} height={50} rx={16} />
                  <g transform="translate(9 9) scale(1.33)">
                    <NodeIcon icon={kindOf(name)?.icon} />
                  </g>
                </g>
              ))}
          </g>
        );
      })}
    </svg>
  );
});

const curve = (a: Rect, b: Rect, down: boolean) =>
  getBezierPath({
    sourceX: a.x + a.width * (down ? 0.5 : 1),
    sourceY: a.y + a.height * (down ? 1 : 0.5),
    sourcePosition: down ? Position.Bottom : Position.Right,
    targetX: b.x + (down ? b.width / 2 : 0),
    targetY: b.y + (down ? 0 : b.height / 2),
    targetPosition: down ? Position.Top : Position.Left,
  })[0];
