/** Moves the view from outside the canvas's own components. */

import type { ReactFlowInstance, Rect, XYPosition } from "@xyflow/react";
import { type BoardEdge, type BoardNode, boundsOf, outerNodes } from "./board";
import { contains } from "./geometry";

export const FIT = { padding: "44px", maxZoom: 1 } as const;
const duration = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 220;

let canvas: ReactFlowInstance<BoardNode, BoardEdge> | undefined;
export const attach = (instance: typeof canvas) => void (canvas = instance);

export const fit = () => canvas?.fitView({ ...FIT, duration, interpolate: "linear" });
export const zoomIn = () => canvas?.zoomIn({ duration });
export const zoomOut = () => canvas?.zoomOut({ duration });
export const actualSize = () => canvas?.zoomTo(1, { duration });

export const toCanvas = (point: XYPosition) => canvas?.screenToFlowPosition(point) ?? point;

export const toScreen = (point: XYPosition) => canvas?.flowToScreenPosition(point) ?? point;

export const screenBounds = () =>
  document.querySelector(".canvas")?.getBoundingClientRect() ?? new DOMRect();

export function visibleArea(): Rect {
  const { left, top, right, bottom } = screenBounds();
  const [from, to] = [toCanvas({ x: left, y: top }), toCanvas({ x: right, y: bottom })];
  return { ...from, width: to.x - from.x, height: to.y - from.y };
}

const MANY_NODES = 16;

/** Bring a node into view, if any of it is out. A small flow is shown whole. */
export function reveal(id: string) {
  const { x, y, width, height } = boundsOf(id);
  const area = visibleArea();
  if (contains(area, { x, y }) && contains(area, { x: x + width, y: y + height })) return;
  if (outerNodes().length < MANY_NODES) void fit();
  else void canvas?.setCenter(x + width / 2, y + height / 2, { zoom: canvas.getZoom(), duration });
}
