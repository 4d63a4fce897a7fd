/** Automatic layout: wires run left to right, and tools hang below whoever calls them. */

import dagre from "@dagrejs/dagre";
import type { XYPosition } from "@xyflow/react";
import { CARD, GAP, type Size, snap } from "./geometry";

export interface Connector {
  kind: "wire" | "tool";
  from: string;
  to: string;
}

// Layering recurses along wires, and its time grows faster than the flow.
const MOST_LAYERED = 600;

interface Cluster extends Size {
  offsets: [string, XYPosition][];
}

export function tidy(sizes: Map<string, Size>, links: Connector[]): Map<string, XYPosition> {
  const wires = links.filter(({ kind, from, to }) => kind === "wire" && from !== to);
  const clusters = gather(sizes, links, new Set(wires.flatMap(({ from, to }) => [from, to])));
  const cellOf =
    clusters.size > MOST_LAYERED
      ? inRows([...clusters.keys()])
      : inLayers([...clusters.keys()], wires);

  // Ports sit near a node's top, so tops are aligned, and real heights only push down.
  const columns = new Map<number, [number, Cluster][]>();
  for (const [id, cluster] of clusters) {
    const { x, y } = cellOf(id);
    columns.set(x, [...(columns.get(x) ?? []), [y, cluster]]);
  }
  const positions = new Map<string, XYPosition>();
  let left = 0;
  for (const [, column] of [...columns].sort(([a], [b]) => a - b)) {
    let floor = -Infinity;
    for (const [y, cluster] of column.sort(([a], [b]) => a - b)) {
      const top = Math.max(y, floor);
      for (const [id, at] of cluster.offsets) {
        positions.set(id, { x: snap(left + at.x), y: snap(top + at.y) });
      }
      floor = top + cluster.height + GAP.y;
    }
    left += Math.max(...column.map(([, cluster]) => cluster.width)) + GAP.x;
  }
  return positions;
}

function inLayers(ids: string[], wires: Connector[]): (id: string) => XYPosition {
  // Numbers, because the library keeps its nodes in a plain object and ids are the user's.
  const keys = new Map(ids.map((id, index) => [id, `#${index}`]));
  const key = (id: string) => keys.get(id) ?? "";
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({ rankdir: "LR", nodesep: GAP.y, edgesep: CARD.height + GAP.y, ranksep: GAP.x });
  for (const id of ids) graph.setNode(key(id), { ...CARD });
  for (const { from, to } of wires) graph.setEdge(key(from), key(to), {});
  // Branches keep the order that they have in the file.
  dagre.layout(graph, { disableOptimalOrderHeuristic: true });
  return (id) => graph.node(key(id));
}

function inRows(ids: string[]): (id: string) => XYPosition {
  const across = Math.ceil(Math.sqrt(ids.length));
  const order = new Map(ids.map((id, index) => [id, index]));
  return (id) => ({ x: (order.get(id) ?? 0) % across, y: 0 });
}

/** Each node that is not somebody's tool, with its tools in a row below it. */
function gather(sizes: Map<string, Size>, links: Connector[], wired: Set<string>) {
  const calls = links.filter(({ kind, to }) => kind === "tool" && !wired.has(to));
  const called = new Set(calls.map(({ to }) => to));
  const seen = new Set<string>();

  function cluster(id: string): Cluster {
    seen.add(id);
    const own = sizes.get(id) ?? CARD;
    const tools = calls.flatMap(({ from, to }) =>
      from === id && !seen.has(to) ? cluster(to) : [],
    );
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
