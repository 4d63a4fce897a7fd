/** Moves the view from outside the canvas's own components. */

import {
  type ReactFlowInstance,
  type Rect,
  useViewportStore,
  type XYPosition,
} from "@xyflow/react";
import { type BoardEdge, type BoardNode, boundsOf, outerNodes } from "./board";
import { contains } from "./geometry";

export const FIT = { padding: { x: "48px", top: "40px", bottom: "64px" }, maxZoom: 1 } as const;
const LEGIBLE_ZOOM = 0.3;
const COMFORTABLE_ZOOM = 0.7;
const MARGIN = 48;
const duration = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 220;

let canvas: ReactFlowInstance<BoardNode, BoardEdge> | undefined;
/** Until the view is moved by hand, the flow stays fitted as the panels around it change. */
let fitted = true;

export function attach(instance: typeof canvas) {
  canvas = instance;
  fitted = true;
  refit();
}

export const useIsDistant = () => useViewportStore(({ transform }) => transform[2] < LEGIBLE_ZOOM);

export const release = () => void (fitted = false);
export const refit = () => void (fitted && canvas?.fitView(FIT).then(showQuestion));

/** Fitting knows only the nodes, and can push a question that floats under one out of view. */
function showQuestion() {
  requestAnimationFrame(() => {
    const question = document.querySelector(".react-flow__node-toolbar");
    if (question) makeRoomFor(question);
  });
}

export function fit() {
  fitted = true;
  return canvas?.fitView({ ...FIT, duration, interpolate: "linear" });
}

function byHand(move: () => unknown) {
  release();
  move();
}

export const zoomIn = () => byHand(() => canvas?.zoomIn({ duration }));
export const zoomOut = () => byHand(() => canvas?.zoomOut({ duration }));
export const actualSize = () => byHand(() => canvas?.zoomTo(1, { duration }));

export const toCanvas = (point: XYPosition) => canvas?.screenToFlowPosition(point) ?? point;

export const toScreen = (point: XYPosition) => canvas?.flowToScreenPosition(point) ?? point;

export const screenBounds = () =>
  document.querySelector(".canvas")?.getBoundingClientRect() ?? new DOMRect();

export function visibleArea(): Rect {
  const { left, top, right, bottom } = screenBounds();
  const [from, to] = [toCanvas({ x: left, y: top }), toCanvas({ x: right, y: bottom })];
  return { ...from, width: to.x - from.x, height: to.y - from.y };
}

/** Pan as little as it takes for a part of the window to lie on the canvas. */
function panTo(wanted: DOMRect, margin: number) {
  const room = screenBounds();
  const shift = (before: number, after: number) =>
    Math.max(before + margin, Math.min(after - margin, 0));
  const right = shift(room.left - wanted.left, room.right - wanted.right);
  const down = shift(room.top - wanted.top, room.bottom - wanted.bottom);
  if (!canvas || !(right || down)) return;
  const { x, y, zoom } = canvas.getViewport();
  byHand(() =>
    canvas?.setViewport({ x: x + right, y: y + down, zoom }, { duration, interpolate: "linear" }),
  );
}

/** For something that is drawn over the canvas. */
export const makeRoomFor = (element: Element) => panTo(element.getBoundingClientRect(), 12);

/** Bring a node into view, if any of it is out. The flow is shown whole while it stays readable. */
export function reveal(id: string) {
  if (!canvas) return;
  const { x, y, width, height } = boundsOf(id);
  const [area, zoom] = [visibleArea(), canvas.getZoom()];
  if (zoom < LEGIBLE_ZOOM) {
    const closer = { zoom: COMFORTABLE_ZOOM, duration };
    return byHand(() => canvas?.setCenter(x + width / 2, y + height / 2, closer));
  }
  if (contains(area, { x, y }) && contains(area, { x: x + width, y: y + height })) return;
  if (zoomToFit() >= COMFORTABLE_ZOOM) return void fit();
  const corner = toScreen({ x, y });
  panTo(new DOMRect(corner.x, corner.y, width * zoom, height * zoom), 2 * MARGIN);
}

function zoomToFit(): number {
  const rects = outerNodes().map(({ id }) => boundsOf(id));
  const extent = (start: "x" | "y", length: "width" | "height") =>
    Math.max(...rects.map((r) => r[start] + r[length])) - Math.min(...rects.map((r) => r[start]));
  const { width, height } = screenBounds();
  const margins = 2 * MARGIN;
  return Math.min(
    (width - margins) / extent("x", "width"),
    (height - margins) / extent("y", "height"),
  );
}
