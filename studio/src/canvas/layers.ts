/** Sets things in columns, so that wires run left to right and as straight as they can. */

import { groupBy } from "../ui/groupBy";
import { GAP, PORT_HEIGHT } from "./geometry";

export interface Arrow {
  from: string;
  to: string;
}

/** Each column's ids, with their tops. */
export type Column = Map<string, number>;

/** Something that wants a place in a column: a node, or room for a wire to pass. */
interface Seat {
  id?: string;
  height: number;
  wanted: number;
  /** How hard it holds on to the place that it wants. */
  weight: number;
}

const LANE = { height: 2 * PORT_HEIGHT, weight: 1000 };
const LONGEST_LANE = 8;
const ADRIFT = 0.001;

/** `heights` is in the order of the file, which branches keep. Time grows as n log n. */
export function inLayers(heights: Map<string, number>, arrows: Arrow[]): Column[] {
  const [into, outOf] = [groupBy(arrows, (a) => a.to), groupBy(arrows, (a) => a.from)];
  const depths = depthsOf([...heights.keys()], into, outOf);
  const depth = (id: string) => depths.get(id) ?? 0;
  const span = ({ from, to }: Arrow) => depth(to) - depth(from);
  const hasLane = (arrow: Arrow) => span(arrow) > 1 && span(arrow) <= LONGEST_LANE;
  const members = groupBy(heights.keys(), depth);
  const tops = new Map<string, number>();
  const adrift = new Set<string>();
  const columns: Column[] = [];
  let lanes: { top: number; until: number }[] = [];

  for (let index = 0; index < members.size; index++) {
    const seats = (members.get(index) ?? []).map((id): Seat => {
      const feeds = (into.get(id) ?? []).filter((arrow) => span(arrow) > 0);
      // It lines up with a long wire if it has one, and with a constant only for want of more.
      const leads = [feeds.filter(hasLane), feeds.filter(({ from }) => !adrift.has(from)), feeds];
      const levels = (leads.find(({ length }) => length) ?? []).map((a) => tops.get(a.from) ?? 0);
      if (!levels.length && index > 0) adrift.add(id);
      const wanted = levels.reduce((sum, level) => sum + level, 0) / levels.length;
      return { id, height: heights.get(id) ?? 0, wanted, weight: levels.length ? 1 : ADRIFT };
    });
    lanes = lanes.filter(({ until }) => until > index);
    const passing = lanes.map(({ top }) => ({ ...LANE, wanted: top }));
    const middle = Math.ceil(seats.length / 2); // Among equals, a wire passes between them.
    const column = settle([...seats.slice(0, middle), ...passing, ...seats.slice(middle)]);
    for (const [id, top] of column) {
      tops.set(id, top);
      const far = (outOf.get(id) ?? []).filter(hasLane).map(({ to }) => depth(to));
      if (far.length) lanes.push({ top, until: Math.max(...far) });
    }
    columns.push(column);
  }
  return columns;
}

/** A node stands after all that feed it, and one that nothing feeds just before its first use. */
function depthsOf(ids: string[], into: Map<string, Arrow[]>, outOf: Map<string, Arrow[]>) {
  const depths = new Map<string, number>();
  const waiting = new Map(ids.map((id) => [id, into.get(id)?.length ?? 0]));
  const sources = ids.filter((id) => !into.has(id));
  // Whatever is left after the sources lies on or behind a cycle, which is entered anywhere.
  for (const start of [...sources, ...ids]) {
    const ready = depths.has(start) ? [] : [start];
    for (const id of ready) {
      const feeders = (into.get(id) ?? []).map(({ from }) => depths.get(from) ?? -1);
      depths.set(id, Math.max(-1, ...feeders) + 1);
      for (const { to } of outOf.get(id) ?? []) {
        waiting.set(to, (waiting.get(to) ?? 0) - 1);
        if (!waiting.get(to) && !depths.has(to)) ready.push(to);
      }
    }
  }
  for (const id of sources) {
    const uses = (outOf.get(id) ?? []).map(({ to }) => depths.get(to) ?? 1);
    if (uses.length) depths.set(id, Math.max(Math.min(...uses) - 1, 0));
  }
  return depths;
}

/** Seats that would overlap form a block, which stands where they want it on average. */
function settle(seats: Seat[]): Column {
  const anchored = seats.filter(({ weight }) => weight > ADRIFT);
  const lowest = Math.max(...anchored.map(({ wanted }) => wanted), anchored.length ? -Infinity : 0);
  const ordered = seats
    .map((seat) => (seat.weight > ADRIFT ? seat : { ...seat, wanted: lowest }))
    .sort((a, b) => a.wanted - b.wanted || +(a.weight === ADRIFT) - +(b.weight === ADRIFT));

  const blocks: { top: number; height: number; weight: number; count: number }[] = [];
  for (const { wanted, height, weight } of ordered) {
    const block = { top: wanted, height: height + GAP.y, weight, count: 1 };
    for (let above; (above = blocks.at(-1)) && above.top + above.height > block.top; blocks.pop()) {
      const pull = above.top * above.weight + (block.top - above.height) * block.weight;
      block.weight += above.weight;
      block.top = pull / block.weight;
      block.height += above.height;
      block.count += above.count;
    }
    blocks.push(block);
  }

  const column: Column = new Map();
  let taken = 0;
  for (const block of blocks) {
    let top = block.top;
    for (const { id, height } of ordered.slice(taken, (taken += block.count))) {
      if (id !== undefined) column.set(id, top);
      top += height + GAP.y;
    }
  }
  return column;
}
