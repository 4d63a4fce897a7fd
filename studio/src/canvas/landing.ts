/** What lies under a node that is being dragged. */

import type { XYPosition } from "@xyflow/react";
import type { NodeType } from "../api/generated";
import { ancestry } from "../flow/items";
import { useFlow } from "../flow/store";
import { boundsOf, type Landing, useBoard } from "./board";
import { contains } from "./geometry";

export const fitsInBox = (kind?: NodeType) => kind?.role === "step" || kind?.role === "tool";

/** The innermost box at `point` that is not itself being dragged. */
export function boxAt(point: XYPosition, dragged: string[]): Landing | null {
  const { items } = useFlow.getState();
  const box = useBoard
    .getState()
    .nodes.findLast(
      ({ id, type }) =>
        type === "box" &&
        !ancestry(items, id).some((each) => dragged.includes(each)) &&
        contains(boundsOf(id), point),
    );
  if (!box?.data.inside) return null;
  const { slots, stacked } = box.data.inside;
  const origin = boundsOf(box.id);
  const passed = slots.filter(({ x, y, width, height }) =>
    stacked ? origin.y + y + height / 2 < point.y : origin.x + x + width / 2 < point.x,
  );
  return { node: box.id, index: passed.length };
}

export function agentAt(point: XYPosition): Landing | null {
  const agent = useBoard
    .getState()
    .nodes.find(({ id, data }) => data.item.takes_tools && contains(boundsOf(id), point));
  return agent ? { node: agent.id } : null;
}

export function showLanding(landing: Landing | null) {
  const shown = useBoard.getState().landing;
  if (shown?.node !== landing?.node || shown?.index !== landing?.index) {
    useBoard.setState({ landing });
  }
}
