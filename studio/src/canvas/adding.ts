/** Putting new nodes on the canvas. */

import type { XYPosition } from "@xyflow/react";
import { create } from "zustand";
import type { Handle, Operation } from "../api/generated";
import type { Entry } from "../flow/catalogue";
import { edit, findFits, giveTool } from "../flow/edits";
import { ancestry, type Item } from "../flow/items";
import { allSaved, useFlow } from "../flow/store";
import { boundsOf, type Landing, outerNodes, select, useBoard } from "./board";
import { reveal, toCanvas, visibleArea } from "./camera";
import { CARD, freeSpot, GAP, PORT_HEIGHT, snap, windowSize } from "./geometry";
import { agentAt, boxAt, fitsInBox } from "./landing";
import { pinned } from "./placing";

/** A choice of nodes, open at a point of the window. */
export interface Offering {
  at: XYPosition;
  /** It was asked for by key, so the node goes where a click in the palette would put it. */
  unplaced?: boolean;
  into?: Landing;
  /** The loose wire that the new node will take, and the types that can. */
  join?: { handle: Handle; types: string[]; from?: XYPosition | null };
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

export function addOffered(entry: Entry, { at, into, join, unplaced }: Offering) {
  if (unplaced) return addClicked(entry);
  const { x, y } = toCanvas(at);
  const left = { in: CARD.width, tools: CARD.width / 2, out: 0 }[join?.handle.side ?? "out"];
  const wanted = { ...sizeOf(entry), x: x - left, y: y - PORT_HEIGHT };
  const source = join && boundsOf(join.handle.node);
  if (source && Math.abs(source.y - wanted.y) < GAP.y) wanted.y = source.y; // A straight wire.
  return add(entry, freeSpot(wanted, taken()), into, join?.handle);
}

/** The way out of a node that a new one would follow: its usual one, or its first free route. */
async function wayOn(item: Item | undefined, entry: Entry): Promise<Handle | undefined> {
  if (!item) return;
  const free = item.outputs.find((port) => port !== "error" && !item.wiredOut.includes(port));
  const port = item.default_port ?? free;
  if (!port) return;
  const handle: Handle = { node: item.id, side: "out", port };
  const fits = await findFits(handle).catch(() => undefined);
  return fits?.types.includes(entry.type) ? handle : undefined;
}

/** Where the flow ends, if it has one end. */
function lastStep(): Item | undefined {
  const { items, links } = useFlow.getState();
  const onward = links.filter(
    ({ kind, to }) => kind === "wire" && items.get(to.node)?.shape !== "window",
  );
  const leading = new Set(onward.map(({ from }) => from.node));
  const ends = [...items.values()].filter(
    ({ id, role, container, called }) =>
      ["start", "step"].includes(role) && !container && !called && !leading.has(id),
  );
  return ends.length === 1 ? ends[0] : undefined;
}

/** At the end of a box that is selected, or after a member that is. */
function placeInBox({ id, members, container }: Item): Landing | null {
  if (members) return { node: id, index: members.length };
  const siblings = useFlow.getState().items.get(container ?? "")?.members;
  return container && siblings ? { node: container, index: siblings.indexOf(id) + 1 } : null;
}

/** A click gives a tool to the selected agent, or adds the step after the selection or the flow. */
export async function addClicked(entry: Entry) {
  await allSaved(); // A name that was just typed may change the selected node's id.
  const { items } = useFlow.getState();
  const { selected } = useBoard.getState();
  const chosen = selected.length === 1 ? items.get(selected[0] ?? "") : undefined;
  if (chosen?.takes_tools && entry.role === "tool") return giveTool(chosen.id, entry.type);
  const into = chosen && fitsInBox(entry) ? placeInBox(chosen) : null;
  const leader = chosen ?? (entry.role === "step" && !selected.length ? lastStep() : undefined);

  const beside = (leader && ancestry(items, leader.id).at(-1)) ?? outerNodes().at(-1)?.id;
  const size = sizeOf(entry);
  const area = visibleArea();
  let wanted = { x: area.x + (area.width - size.width) / 2, y: area.y + area.height / 3 };
  if (beside) {
    const { x, y, width } = boundsOf(beside);
    wanted = { x: items.get(beside)?.shape === "window" ? x : x + width + GAP.x, y };
  }
  const join = into ? undefined : await wayOn(leader, entry);
  return add(entry, freeSpot({ ...wanted, ...size }, taken()), into, join);
}

/** A new node that the agent may call, below it. */
export function addCallee(entry: Entry, agent: string) {
  const { y, height } = boundsOf(ancestry(useFlow.getState().items, agent).at(-1) ?? agent);
  const wanted = { ...CARD, x: boundsOf(agent).x, y: y + height + 2 * GAP.y };
  return add(entry, freeSpot(wanted, taken()), null, { node: agent, side: "tools" });
}
