/** Putting new nodes on the canvas. */

import type { XYPosition } from "@xyflow/react";
import { create } from "zustand";
import type { Handle, Operation } from "../api/generated";
import type { Entry } from "../flow/catalogue";
import { edit, giveTool } from "../flow/edits";
import { ancestry } from "../flow/items";
import { useFlow } from "../flow/store";
import { boundsOf, type Landing, outerNodes, select, useBoard } from "./board";
import { reveal, toCanvas, visibleArea } from "./camera";
import { CARD, freeSpot, GAP, PORT_HEIGHT, snap, windowSize } from "./geometry";
import { agentAt, boxAt, fitsInBox } from "./landing";
import { pinned } from "./placing";

/** A choice of nodes, open at a point of the window. */
export interface Offering {
  at: XYPosition;
  into?: Landing;
  /** The loose wire that the new node will take, and the types that can. */
  join?: { handle: Handle; types: string[] };
}

export const useOffering = create<Offering | null>(() => null);
export const offerNodes = (offering: Offering | null) => useOffering.setState(offering, true);

/** Apply an operation that makes nodes, and select them. */
export async function make(operation: Operation) {
  const created = (await edit(...pinned(), operation))?.created ?? [];
  const { items } = useFlow.getState();
  const outer = created.filter((id) => !created.includes(items.get(id)?.container ?? ""));
  if (!outer[0]) return;
  select(outer);
  reveal(outer[0]);
}

function add({ type, preset }: Entry, at: XYPosition, into?: Landing | null, join?: Handle) {
  if (into && into.index === undefined) return giveTool(into.node, type);
  const place = into
    ? { container: into.node, index: into.index }
    : { at: { x: snap(at.x), y: snap(at.y) } };
  return make({ op: "add", type, preset, join, ...place });
}

const sizeOf = (entry: Entry) => (entry.role === "window" ? windowSize(entry.type) : CARD);
const taken = () => outerNodes().map(({ id }) => boundsOf(id));

export const landingFor = (entry: Entry, point: XYPosition) =>
  (entry.role === "tool" ? agentAt(point) : null) ?? (fitsInBox(entry) ? boxAt(point, []) : null);

/** The pointer holds a new node by its heading. */
export function addDropped(entry: Entry, pointer: XYPosition) {
  const point = toCanvas(pointer);
  return add(entry, { x: point.x - 24, y: point.y - PORT_HEIGHT }, landingFor(entry, point));
}

export function addOffered(entry: Entry, { at, into, join }: Offering) {
  const { x, y } = toCanvas(at);
  const left = { in: CARD.width, tools: CARD.width / 2, out: 0 }[join?.handle.side ?? "out"];
  const wanted = { ...sizeOf(entry), x: x - left, y: y - PORT_HEIGHT };
  const source = join && boundsOf(join.handle.node);
  if (source && Math.abs(source.y - wanted.y) < GAP.y) wanted.y = source.y; // A straight wire.
  return add(entry, freeSpot(wanted, taken()), into, join?.handle);
}

/** A click gives a tool to the selected agent, fills the selected box, or finds a free place. */
export function addClicked(entry: Entry) {
  const { items } = useFlow.getState();
  const { selected } = useBoard.getState();
  const chosen = selected.length === 1 ? items.get(selected[0] ?? "") : undefined;
  if (chosen?.takes_tools && entry.role === "tool") return giveTool(chosen.id, entry.type);
  const into = chosen?.members &&
    fitsInBox(entry) && { node: chosen.id, index: chosen.members.length };

  const beside = (chosen && ancestry(items, chosen.id).at(-1)) ?? outerNodes().at(-1)?.id;
  const size = sizeOf(entry);
  const area = visibleArea();
  let wanted = { x: area.x + (area.width - size.width) / 2, y: area.y + area.height / 3 };
  if (beside) {
    const { x, y, width } = boundsOf(beside);
    wanted = { x: items.get(beside)?.shape === "window" ? x : x + width + GAP.x, y };
  }
  return add(entry, freeSpot({ ...wanted, ...size }, taken()), into || null);
}
