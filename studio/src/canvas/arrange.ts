/** Where everything is drawn. */

import type { Rect } from "@xyflow/react";
import type { Box } from "../api/generated";
import { ancestry, type Item, type Items, type Link } from "../flow/items";
import { freeSpot, GAP, type Interior, interior, type Size, windowSize } from "./geometry";
import { tidy } from "./tidy";

export interface Placed extends Rect {
  item: Item;
  inside?: Interior;
}

/** Boxes come before their members, whose positions are relative to them. */
export function arrange(
  items: Items,
  links: Link[],
  sizeOfCard: (item: Item) => Size,
  placeOf: (item: Item) => Box | null,
  afresh = false,
): Placed[] {
  function build(item: Item): [Placed, ...Placed[]] {
    const origin = { item, x: 0, y: 0 };
    if (item.shape === "card") return [{ ...origin, ...sizeOfCard(item) }];
    if (item.shape === "window") {
      const { width, height } = placeOf(item) ?? {};
      return [{ ...origin, ...(width && height ? { width, height } : windowSize(item.type)) }];
    }
    const members = (item.members ?? []).flatMap((id) => items.get(id) ?? []).map(build);
    const heads = members.map(([head]) => head);
    const inside = interior(item.type, heads);
    heads.forEach((head, index) => Object.assign(head, inside.slots[index]));
    return [{ ...origin, width: inside.width, height: inside.height, inside }, ...members.flat()];
  }

  const trees = [...items.values()].filter((item) => !item.container).map(build);
  const outermost = trees.map(([head]) => head);
  const saved = outermost.filter((each) => {
    const box = placeOf(each.item);
    return box && Object.assign(each, { x: box.x, y: box.y });
  });
  if (saved.length && !afresh) fitIn(outermost, saved);
  else layOut(outermost, items, links);
  return trees.flat();
}

/** Nodes that were added by hand go beside their source, or else below. */
function fitIn(all: Placed[], saved: Placed[]) {
  const settled = new Map(saved.map((each) => [each.item.id, each]));
  for (const each of all.filter(({ item }) => !settled.has(item.id))) {
    const source = settled.get(each.item.sources[0]?.node ?? "");
    const { x, y } = source
      ? { ...source, x: source.x + source.width + GAP.x }
      : (saved[0] ?? each);
    Object.assign(each, freeSpot({ ...each, x, y }, [...settled.values()]));
    settled.set(each.item.id, each);
  }
}

function layOut(outermost: Placed[], items: Items, links: Link[]) {
  const top = (id: string) => ancestry(items, id).at(-1) ?? id;
  const sizes = new Map(outermost.map(({ item, width, height }) => [item.id, { width, height }]));
  const outer = links.map(({ kind, from, to }) => ({
    kind,
    from: top(from.node),
    to: top(to.node),
  }));
  const windows = outermost.flatMap(({ item }) => (item.shape === "window" ? item.id : []));
  const positions = tidy(sizes, outer, new Set(windows));
  for (const each of outermost) Object.assign(each, positions.get(each.item.id));
}
