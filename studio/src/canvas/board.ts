/** What is on the canvas now: the flow, plus whatever the hand is doing to it. */

import {
  type Edge,
  type EdgeChangeset,
  type Node,
  type NodeChangeset,
  Position,
  type Rect,
} from "@xyflow/react";
import { create } from "zustand";
import type { Box } from "../api/generated";
import { ancestry, type Item, type Link, same, TOOL_HANDLE } from "../flow/items";
import { useFlow } from "../flow/store";
import { arrange, type Placed } from "./arrange";
import { CARD, type Interior, PORT_HEIGHT, type Size } from "./geometry";
import { CROWD, measured, roomForCard, sizeOfCard } from "./sizes";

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

/** Places that are on their way to the file. */
export const held = new Map<string, Box>();

useFlow.subscribe((flow, before) => {
  if (flow.path !== before.path) {
    measured.clear();
    held.clear();
    useBoard.setState(EMPTY);
  }
  if (flow.items === before.items) return;
  const renamed = new Map(Object.entries(flow.view?.renamed ?? {}));
  for (const [old, id] of renamed) {
    const size = measured.get(old);
    if (size) measured.set(id, size);
  }
  redraw(useBoard.getState().selected.map((id) => renamed.get(id) ?? id));
});

export function arrangeFlow(afresh = false) {
  const { items, links } = useFlow.getState();
  const sizeOf = items.size < CROWD ? sizeOfCard : roomForCard;
  return arrange(items, links, sizeOf, (item) => held.get(item.id) ?? item.box, afresh);
}

export function redraw(selected = useBoard.getState().selected) {
  const { items, links } = useFlow.getState();
  const board = useBoard.getState();
  const drawn = new Map(board.nodes.map((node) => [node.id, node]));
  const drawnEdges = new Map(board.edges.map((edge) => [edge.id, edge]));
  const isCrowd = items.size >= CROWD;
  useBoard.setState({
    nodes: arrangeFlow().map((each) => toNode(each, isCrowd, drawn.get(each.item.id))),
    edges: links.map((link) => toEdge(link, drawnEdges.get(link.id))),
  });
  select(
    selected.filter((id) => items.has(id)),
    board.selectedLinks.filter((id) => links.some((link) => link.id === id)),
  );
}

function toNode(placed: Placed, isCrowd: boolean, old?: BoardNode): BoardNode {
  const { item, inside, x, y, width, height } = placed;
  if (old?.dragging || old?.resizing) return old;
  const size = item.shape === "card" ? undefined : { width, height };
  const sameData = old?.data.item === item && same(old.data.inside, inside);
  const isGuessed = isCrowd && !measured.has(item.id);
  const sameSize = isGuessed === !!old?.handles && (!size || same(old?.measured, size));
  if (sameData && sameSize && old.position.x === x && old.position.y === y) return old;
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
    ...(isGuessed && undrawn(item, { width, height })),
  };
}

/** With a size and handles to go by, the canvas need not draw a node that is out of view. */
function undrawn(item: Item, size: Size): Partial<BoardNode> {
  const { width, height } = size;
  const handles = (
    type: "source" | "target",
    ids: string[],
    position: Position,
    x: number,
    y: number,
  ) => ids.map((id) => ({ id, type, position, x, y }));
  return {
    measured: size,
    handles: [
      ...handles("target", item.wiredIn, Position.Left, 0, PORT_HEIGHT),
      ...handles("source", item.wiredOut, Position.Right, width, PORT_HEIGHT),
      ...handles("target", [TOOL_HANDLE], Position.Top, width / 2, 0),
      ...handles("source", [TOOL_HANDLE], Position.Bottom, width / 2, height),
    ],
  };
}

const ABOVE_CARDS = 100;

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
        // Passing under a card, it would seem to come from that card.
        zIndex: link.kind === "tool" ? ABOVE_CARDS : undefined,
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
  const isNews = resized.some(
    ({ id, dimensions, resizing }) => resizing === undefined && !same(measured.get(id), dimensions),
  );
  for (const { id, dimensions } of resized) if (dimensions) measured.set(id, dimensions);
  if (isNews) redraw();
}

export function onEdgesChange(changes: EdgeChangeset<BoardEdge>) {
  const edges = changes.applyTo(useBoard.getState().edges);
  useBoard.setState({ edges, selectedLinks: selectedIn(edges) });
}

let index = { of: EMPTY.nodes, byId: new Map<string, BoardNode>() };

function nodeOf(id: string) {
  const { nodes } = useBoard.getState();
  if (index.of !== nodes) index = { of: nodes, byId: new Map(nodes.map((n) => [n.id, n])) };
  return index.byId.get(id);
}

/** A node's bounds on the canvas, whatever boxes it is in. */
export function boundsOf(id: string): Rect {
  const { width, height, data } = nodeOf(id) ?? {};
  const size = width && height ? { width, height } : data ? sizeOfCard(data.item) : CARD;
  const bounds = { x: 0, y: 0, ...size };
  for (const each of ancestry(useFlow.getState().items, id)) {
    const position = nodeOf(each)?.position;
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
