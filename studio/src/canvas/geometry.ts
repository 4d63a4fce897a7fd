import type { Rect, XYPosition } from "@xyflow/react";

export type Size = Pick<Rect, "width" | "height">;

export const CARD: Size = { width: 208, height: 104 };
export const GAP = { x: 56, y: 32 };
export const GRID = 8;
/** How far below the top of a node its main ports are. */
export const PORT_HEIGHT = 22;

const WINDOWS: Record<string, Size> = {
  events: { width: 376, height: 288 },
  chat: { width: 320, height: 288 },
};
export const windowSize = (type: string) => WINDOWS[type] ?? { width: 272, height: 184 };

export const snap = (value: number) => Math.round(value / GRID) * GRID;

export const contains = (rect: Rect, { x, y }: XYPosition) =>
  x >= rect.x && x <= rect.x + rect.width && y >= rect.y && y <= rect.y + rect.height;

/** The nearest place at or below `wanted` that touches nothing. */
export function freeSpot(wanted: Rect, taken: Rect[]): XYPosition {
  let y = wanted.y;
  const inColumn = taken.filter((r) => r.x < wanted.x + wanted.width && wanted.x < r.x + r.width);
  for (const rect of inColumn.sort((a, b) => a.y - b.y)) {
    if (rect.y < y + wanted.height + GRID) y = Math.max(y, rect.y + rect.height + GAP.y);
  }
  return { x: snap(wanted.x), y: snap(y) };
}

const BOX = { header: 48, padding: 16, between: 28, emptySlot: 32 };

export interface Interior extends Size {
  stacked: boolean;
  /** Where each member sits, relative to the box. */
  slots: Rect[];
  /** Where the next one can be dropped. */
  spare?: Rect;
}

/** The inside of a box: a parallel one stacks its members, and the others set them in a row. */
export function interior(type: string, members: Size[]): Interior {
  const stacked = type === "parallel";
  const next = { x: BOX.padding, y: BOX.header };
  const slots = members.map(({ width, height }) => {
    const slot = { ...next, width, height };
    if (stacked) next.y += height + BOX.padding;
    else next.x += width + BOX.between;
    return slot;
  });
  const widest = Math.max(CARD.width, ...members.map(({ width }) => width));
  const spare = !members.length
    ? { ...next, ...CARD }
    : stacked
      ? { ...next, width: widest, height: BOX.emptySlot }
      : undefined;
  const all = spare ? [...slots, spare] : slots;
  const wayBack = type === "loop" && members.length ? BOX.padding : 0;
  return {
    stacked,
    slots,
    spare,
    width: Math.max(...all.map((rect) => rect.x + rect.width)) + BOX.padding,
    height: Math.max(...all.map((rect) => rect.y + rect.height)) + BOX.padding + wayBack,
  };
}
