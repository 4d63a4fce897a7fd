/** What can be done to the selected nodes and wires. */

import { call } from "../api/client";
import type { Operation } from "../api/generated";
import { edit } from "../flow/edits";
import { type Link, withMembers } from "../flow/items";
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
  const { selectedLinks } = useBoard.getState();
  const cuts = links.filter(({ id }) => selectedLinks.includes(id)).map(cutting);
  const nodes = withMembers(items, selected());
  if (nodes.length) cuts.push({ op: "delete", nodes });
  if (cuts.length) await edit(...pinned(), ...cuts);
}

const cutting = ({ kind, from, to }: Link): Operation =>
  kind === "tool"
    ? { op: "take_tool", agent: from.node, tool: to.node }
    : {
        op: "disconnect",
        source: from.node,
        source_port: from.port,
        target: to.node,
        target_port: to.port,
      };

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
