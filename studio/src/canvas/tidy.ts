/** Automatic layout: wires run left to right, and tools hang below whoever calls them. */

import type { XYPosition } from "@xyflow/react";
import { groupBy } from "../ui/groupBy";
import { CARD, GAP, type Size, snap } from "./geometry";
import { type Arrow, type Column, inLayers } from "./layers";

export interface Connector extends Arrow {
  kind: "wire" | "tool";
}

interface Cluster extends Size {
  offsets: [string, XYPosition][];
}

const SHORTEST_STACK = 4;

/** `watchers` go at the far end if no wire says where. */
export function tidy(
  sizes: Map<string, Size>,
  links: Connector[],
  watchers = new Set<string>(),
): Map<string, XYPosition> {
  const wires = links.filter(({ kind, from, to }) => kind === "wire" && from !== to);
  const wired = new Set(wires.flatMap(({ from, to }) => [from, to]));
  const clusters = gather(sizes, links, wired);
  const heightsOf = (wanted: (id: string) => boolean) =>
    new Map([...clusters].flatMap(([id, { height }]) => (wanted(id) ? [[id, height]] : [])));
  const loose = heightsOf((id) => !wired.has(id) && !watchers.has(id));
  const isFew = loose.size <= SHORTEST_STACK;
  const columns = [
    ...inLayers(
      heightsOf((id) => wired.has(id) || (isFew && loose.has(id))),
      wires,
    ),
    ...(isFew ? [] : inStacks(loose)),
    ...inStacks(heightsOf((id) => !wired.has(id) && watchers.has(id))),
  ];

  const positions = new Map<string, XYPosition>();
  let left = 0;
  for (const column of columns) {
    let widest = 0;
    for (const [head, top] of column) {
      const { width = 0, offsets = [] } = clusters.get(head) ?? {};
      for (const [id, { x, y }] of offsets) {
        positions.set(id, { x: snap(left + x), y: snap(top + y) });
      }
      widest = Math.max(widest, width);
    }
    left += widest + GAP.x;
  }
  return positions;
}

/** Nodes with no wires fill a square. */
function inStacks(heights: Map<string, number>): Column[] {
  const most = Math.max(SHORTEST_STACK, Math.ceil(Math.sqrt(heights.size)));
  const stacks = groupBy(heights, (_, index) => Math.floor(index / most));
  return [...stacks.values()].map((stack) => {
    let floor = 0;
    return new Map(stack.map(([id, height]) => [id, (floor += height + GAP.y) - height - GAP.y]));
  });
}

/** Each node that is not somebody's tool, with its tools in a row below it. */
function gather(sizes: Map<string, Size>, links: Connector[], wired: Set<string>) {
  const calls = links.filter(({ kind, to }) => kind === "tool" && !wired.has(to));
  const called = new Set(calls.map(({ to }) => to));
  const callsBy = groupBy(calls, ({ from }) => from);
  const seen = new Set<string>();

  function cluster(id: string): Cluster {
    seen.add(id);
    const own = sizes.get(id) ?? CARD;
    const tools = (callsBy.get(id) ?? []).flatMap(({ to }) => (seen.has(to) ? [] : cluster(to)));
    const row = tools.reduce((sum, tool) => sum + tool.width + GAP.y, -GAP.y);
    const width = Math.max(own.width, row);
    const offsets: Cluster["offsets"] = [[id, { x: (width - own.width) / 2, y: 0 }]];
    const top = own.height + GAP.x;
    let left = (width - row) / 2;
    for (const tool of tools) {
      for (const [each, { x, y }] of tool.offsets)
        offsets.push([each, { x: left + x, y: top + y }]);
      left += tool.width + GAP.y;
    }
    return { width, height: Math.max(own.height, ...tools.map((t) => top + t.height)), offsets };
  }

  const clusters = new Map<string, Cluster>();
  const callersFirst = [...sizes.keys()].sort((a, b) => +called.has(a) - +called.has(b));
  for (const id of callersFirst) if (!seen.has(id)) clusters.set(id, cluster(id));
  return clusters;
}
