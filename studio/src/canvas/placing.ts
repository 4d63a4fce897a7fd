/** Saving where nodes are. */

import type { XYPosition } from "@xyflow/react";
import type { Box, Operation } from "../api/generated";
import { edit } from "../flow/edits";
import { useFlow } from "../flow/store";
import { arrangeFlow, type BoardNode, boundsOf, held, outerNodes, redraw, useBoard } from "./board";
import { fit } from "./camera";
import { snap } from "./geometry";
import { boxAt, fitsInBox, showLanding } from "./landing";

type Boxes = Record<string, Box>;

/** Keeps nodes that were laid out automatically where they are, so that an edit moves nothing. */
export function pinned(): Operation[] {
  const loose = outerNodes().filter(({ data }) => !data.item.box);
  const boxes = Object.fromEntries(loose.map(({ id, position }) => [id, position]));
  return loose.length ? [{ op: "place", boxes }] : [];
}

export async function savePlaces(boxes: Boxes, ...moves: Operation[]) {
  const pins = pinned();
  const standing = Object.fromEntries(outerNodes().map(({ id, position }) => [id, position]));
  const holds = Object.entries({ ...standing, ...boxes }).map(([id, place]) => {
    const box = { ...useFlow.getState().items.get(id)?.box, ...place };
    held.set(id, box);
    return [id, box] as const;
  });
  await edit(...pins, ...moves, { op: "place", boxes });
  for (const [id, box] of holds) if (held.get(id) === box) held.delete(id);
  redraw();
}

export function landingOf(dragged: BoardNode[], pointer: XYPosition) {
  if (!dragged.every(({ data }) => fitsInBox(data.item.kind))) return null;
  return boxAt(
    pointer,
    dragged.map(({ id }) => id),
  );
}

/** Dragged nodes go into the box under the pointer, or else stay where they are let go. */
export function drop(dragged: BoardNode[], pointer: XYPosition) {
  const landing = landingOf(dragged, pointer);
  showLanding(null);
  if (!landing) {
    const nodes = dragged.flatMap(({ id, parentId }) => (parentId ? id : []));
    const places = dragged.map(({ id }) => [id, cornerOf(id)]);
    const moves: Operation[] = nodes.length ? [{ op: "move", nodes, container: null }] : [];
    return savePlaces(Object.fromEntries(places), ...moves);
  }
  const container = landing.node;
  const members = useFlow.getState().items.get(container)?.members ?? [];
  const nodes = dragged.map(({ id }) => id);
  const stays = (id: string) => !nodes.includes(id);
  const index = members.slice(0, landing.index).filter(stays).length;
  const order = members.filter(stays).toSpliced(index, 0, ...nodes);
  if (order.join() === members.join()) return redraw();
  return savePlaces({}, { op: "move", nodes, container, index });
}

function cornerOf(id: string): XYPosition {
  const { x, y } = boundsOf(id);
  return { x: snap(x), y: snap(y) };
}

export function nudge(right: number, down: number) {
  const { selected } = useBoard.getState();
  const moved = outerNodes()
    .filter(({ id }) => selected.includes(id))
    .map(({ id, position: { x, y } }) => [id, { x: x + right, y: y + down }]);
  if (!moved.length) return;
  void savePlaces(Object.fromEntries(moved));
  redraw();
}

export function tidyUp() {
  const outer = arrangeFlow(true).filter(({ item }) => !item.container);
  void savePlaces(Object.fromEntries(outer.map(({ item, x, y }) => [item.id, { x, y }])));
  redraw();
  void fit();
}
