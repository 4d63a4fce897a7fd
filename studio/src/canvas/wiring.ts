/** Drawing wires. The server says what fits, once for each drag. */

import type { Connection, Edge, FinalConnectionState, OnConnectStartParams } from "@xyflow/react";
import { create } from "zustand";
import type { Fits, Handle, Operation, Target } from "../api/generated";
import { edit, findFits } from "../flow/edits";
import { TOOL_HANDLE } from "../flow/items";
import { explain } from "../ui/format";
import { complain } from "../ui/Toast";
import { offerNodes } from "./adding";
import { toScreen } from "./camera";
import { pinned } from "./placing";

let drag: { handle: Handle; fits: Promise<Fits> } | undefined;
export const useFits = create<Fits | null>(() => null);

export function beginWire(_: unknown, { nodeId, handleId, handleType }: OnConnectStartParams) {
  const node = nodeId ?? "";
  const handle: Handle =
    handleId === TOOL_HANDLE
      ? { node, side: "tools" }
      : { node, side: handleType === "source" ? "out" : "in", port: handleId ?? "" };
  const fits = findFits(handle);
  drag = { handle, fits };
  useFits.setState(null, true);
  fits.then((found) => drag?.fits === fits && useFits.setState(found, true), complain);
}

/** The port that was aimed at; or, aiming at the whole node, its first. */
export function targetIn(fits: Fits, node?: string, port?: string | null): Target | undefined {
  const ports = fits.targets.filter((target) => target.node === node);
  return ports.find((target) => target.port === port) ?? ports[0];
}

export function canJoin({
  source,
  sourceHandle,
  target,
  targetHandle,
}: Connection | Edge): boolean {
  const fits = useFits.getState();
  const [node, port] = drag?.handle.side === "in" ? [source, sourceHandle] : [target, targetHandle];
  return !!fits && !targetIn(fits, node, port)?.problem;
}

export function nodeAt(x: number, y: number): string | undefined {
  const nodes = document
    .elementsFromPoint(x, y)
    .filter((each) => each.matches(".react-flow__node"));
  return nodes[0]?.getAttribute("data-id") ?? undefined;
}

export async function endWire(
  event: MouseEvent | TouchEvent,
  { from, toHandle }: FinalConnectionState,
) {
  const pointer = "changedTouches" in event ? event.changedTouches[0] : event;
  if (!drag || !pointer) return;
  const { handle } = drag;
  const at = { x: pointer.clientX, y: pointer.clientY };
  const node = toHandle?.nodeId ?? nodeAt(at.x, at.y);
  const fits = await drag.fits.catch(() => null);
  if (!fits || node === handle.node) return;
  if (!node) {
    return offerNodes({ at, join: { handle, types: fits.types, from: from && toScreen(from) } });
  }
  const target = targetIn(fits, node, toHandle?.id);
  if (!target) return complain("That node has no port for this wire.");
  if (target.problem) return complain(explain(target.problem));
  await edit(...pinned(), joining(handle, target));
}

function joining(handle: Handle, target: Target): Operation {
  if (handle.side === "tools") return { op: "give_tool", agent: handle.node, tool: target.node };
  const [from, to] = handle.side === "out" ? [handle, target] : [target, handle];
  return {
    op: "connect",
    source: from.node,
    source_port: from.port ?? "",
    target: to.node,
    target_port: to.port ?? "",
  };
}
