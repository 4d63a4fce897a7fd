/** What is on the canvas now: the flow, plus whatever the hand is doing to it. */

import type { Edge, EdgeChangeset, Node, NodeChangeset, Rect } from "@xyflow/react";
import { create } from "zustand";
import type { Box } from "../api/generated";
import { ancestry, type Item, type Link, same } from "../flow/items";
import { useFlow } from "../flow/store";
import { arrange, type Placed } from "./arrange";
import { CARD, type Interior, type Size } from "./geometry";

export type BoardNode = Node<{ item: Item; inside?: Interior }>;
export type BoardEdge = Edge<{ link: Link }>;

/** Where a dragged node would land: among a box's members, or in an agent's tools. */
export interface Landing {
  node: string;
  index?: number;
}

interface Board {
  nodes: BoardNode[];
  edges: BoardEdge[];
  selected: string[];
  selectedLinks: string[];
  landing: Landing | null;
}

const EMPTY: Board = { nodes: [], edges: [], selected: [], selectedLinks: [], landing: null };
export const useBoard = create<Board>(() => EMPTY);

export const measured = new Map<string, Size>();
/** Places that are on their way to the file. */
export const held = new Map<string, Box>();

useFlow.subscribe((flow, before) => {
  if (flow.path !== before.path) {
    measured.clear();
    held.clear();
    useBoard.setState(EMPTY);
  }
  if (flow.items !== before.items) redraw();
});

export function redraw() {
  const { items, links } = useFlow.getState();
  const board = useBoard.getState();
  const drawn = new Map(board.nodes.map((node) => [node.id, node]));
  const drawnEdges = new Map(board.edges.map((edge) => [edge.id, edge]));
  const placed = arrange(items, links, measured, (item) => held.get(item.id) ?? item.box);
  useBoard.setState({
    nodes: placed.map((each) => toNode(each, drawn.get(each.item.id))),
    edges: links.map((link) => toEdge(link, drawnEdges.get(link.id))),
  });
  select(
    board.selected.filter((id) => items.has(id)),
    board.selectedLinks.filter((id) => links.some((link) => link.id === id)),
  );
}

function toNode({ item, inside, x, y, width, height }: Placed, old?: BoardNode): BoardNode {
  if (old?.dragging || old?.resizing) return old;
  const size = item.shape === "card" ? undefined : { width, height };
  const sameData = old?.data.item === item && same(old.data.inside, inside);
  if (sameData && same(old.position, { x, y }) && (!size || same(old.measured, size))) return old;
  return {
    id: item.id,
    type: item.shape,
    parentId: item.container ?? undefined,
    className: item.container || item.called ? "held" : undefined,
    ariaLabel: item.label,
    position: { x, y },
    data: sameData ? old.data : { item, inside },
    selected: old?.selected,
    measured: measured.get(item.id),
    ...size,
  };
}

const toEdge = (link: Link, old?: BoardEdge): BoardEdge =>
  old && same(old.data?.link, link)
    ? old
    : {
        id: link.id,
        source: link.from.node,
        sourceHandle: link.from.port,
        target: link.to.node,
        targetHandle: link.to.port,
        data: { link },
      };

export function select(selected: string[], selectedLinks: string[] = []) {
  const mark = <Each extends BoardNode | BoardEdge>(all: Each[], ids: Set<string>) =>
    all.some((each) => !!each.selected !== ids.has(each.id))
      ? all.map((each) =>
          !!each.selected === ids.has(each.id) ? each : { ...each, selected: !each.selected },
        )
      : all;
  useBoard.setState((board) => ({
    selected: same(selected, board.selected) ? board.selected : selected,
    selectedLinks,
    nodes: mark(board.nodes, new Set(selected)),
    edges: mark(board.edges, new Set(selectedLinks)),
  }));
}

const selectedIn = (all: (BoardNode | BoardEdge)[]) =>
  all.filter((each) => each.selected).map((each) => each.id);

export function onNodesChange(changes: NodeChangeset<BoardNode>) {
  const nodes = changes.applyTo(useBoard.getState().nodes);
  const reselected = changes.getByType("select").length > 0;
  useBoard.setState({ nodes, ...(reselected && { selected: selectedIn(nodes) }) });
  const resized = changes.getByType("dimensions");
  for (const { id, dimensions } of resized) if (dimensions) measured.set(id, dimensions);
  if (resized.some((change) => change.resizing === undefined)) redraw();
}

export function onEdgesChange(changes: EdgeChangeset<BoardEdge>) {
  const edges = changes.applyTo(useBoard.getState().edges);
  useBoard.setState({ edges, selectedLinks: selectedIn(edges) });
}

/** A node's bounds on the canvas, whatever boxes it is in. */
export function boundsOf(id: string): Rect {
  const { nodes } = useBoard.getState();
  const { width, height } = nodes.find((node) => node.id === id) ?? {};
  const size = width && height ? { width, height } : (measured.get(id) ?? CARD);
  const bounds = { x: 0, y: 0, ...size };
  for (const each of ancestry(useFlow.getState().items, id)) {
    const position = nodes.find((node) => node.id === each)?.position;
    bounds.x += position?.x ?? 0;
    bounds.y += position?.y ?? 0;
  }
  return bounds;
}

export const outerNodes = () => useBoard.getState().nodes.filter((node) => !node.parentId);

/** The item that is selected, when exactly one is. */
export function useSelectedItem(): Item | undefined {
  const id = useBoard(({ selected }) => (selected.length === 1 ? selected[0] : undefined));
  return useFlow((flow) => (id === undefined ? undefined : flow.items.get(id)));
}
