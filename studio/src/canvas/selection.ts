/** What can be done to the selected nodes and wires. */

import { call } from "../api/client";
import type { Operation } from "../api/generated";
import { edit } from "../flow/edits";
import { withMembers } from "../flow/items";
import { allSaved, useFlow } from "../flow/store";
import { complain } from "../ui/Toast";
import { make } from "./adding";
import { outerNodes, select, useBoard } from "./board";
import { reveal } from "./camera";
import { pinned } from "./placing";

const selected = () => useBoard.getState().selected;

export const selectAll = () => select(outerNodes().map(({ id }) => id));

export function goTo(id: string) {
  select([id]);
  reveal(id);
}

export async function removeSelected() {
  const { items, links } = useFlow.getState();
  const chosen = new Set(useBoard.getState().selectedLinks);
  const nodes = withMembers(items, selected());
  const doomed = new Set(nodes);
  const cut = links.filter(
    ({ id, from, to }) => chosen.has(id) && !doomed.has(from.node) && !doomed.has(to.node),
  );
  const wires = cut.flatMap(({ id, kind }) => (kind === "wire" ? id : []));
  const changes = cut.flatMap(({ kind, from, to }): Operation[] =>
    kind === "tool" ? [{ op: "take_tool", agent: from.node, tool: to.node }] : [],
  );
  if (wires.length) changes.push({ op: "disconnect", wires });
  if (nodes.length) changes.push({ op: "delete", nodes });
  if (changes.length) await edit(...pinned(), ...changes);
}

export async function duplicateSelected() {
  if (selected().length) await make({ op: "duplicate", nodes: selected() });
}

/** Answers whether the nodes reached the clipboard. */
export async function copySelected(): Promise<boolean> {
  const [flow, nodes] = [useFlow.getState().path, selected()];
  if (!flow || !nodes.length) return false;
  // Safari only takes what is promised while the key is still down.
  const text = allSaved()
    .then(() => call("copyNodes", { flow, nodes }))
    .then(({ text }) => new Blob([text], { type: "text/plain" }));
  return navigator.clipboard.write([new ClipboardItem({ "text/plain": text })]).then(
    () => true,
    (error) => (complain(error), false),
  );
}

export async function cutSelected() {
  if (await copySelected()) await removeSelected();
}

export const paste = (text: string) => make({ op: "paste", text });
