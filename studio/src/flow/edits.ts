/** Changes to the open flow. The server makes them, and answers with the flow as it then is. */

import { call } from "../api/client";
import type { Edited, Handle, Operation } from "../api/generated";
import { complain } from "../ui/Toast";
import { flushDrafts, type Gesture } from "./drafts";
import { followed, follower } from "./renames";
import { allSaved, enqueue, TAB, useFlow } from "./store";

interface Address {
  flow: string;
  tab: string;
  change: string;
  base: string;
  gesture?: string;
}

function change(send: (to: Address) => Promise<Edited>, gesture?: Gesture): Promise<Edited> {
  if (!gesture) flushDrafts();
  const { path, view } = useFlow.getState();
  const id = crypto.randomUUID();
  return enqueue(async () => {
    const base = gesture?.base ?? view?.version ?? "";
    const edited = await send({
      flow: path ?? "",
      tab: TAB,
      change: id,
      base,
      gesture: gesture?.id,
    });
    if (gesture) gesture.base = edited.view.version;
    return edited;
  });
}

function apply(asked: Operation[], gesture?: Gesture) {
  const follow = gesture?.follow ?? follower();
  const operations = () => asked.map((operation) => followed(operation, follow));
  return change((to) => call("editFlow", { ...to, operations: operations() }), gesture);
}

/** Apply operations as one step of undo. A refusal is shown, and gives `undefined`. */
export const edit = (...operations: Operation[]) => apply(operations).catch(complain);

/** Setting `undefined` takes the setting out of the file. */
export const setting = (node: string | null, setting: string, value: unknown): Operation =>
  value === undefined ? { op: "unset", node, setting } : { op: "set", node, setting, value };

export const saveTyped = (operation: Operation, gesture: Gesture) => apply([operation], gesture);

export const saveText = (text: string, gesture: Gesture) =>
  change((to) => call("saveText", { ...to, text }), gesture);

export const giveTool = (agent: string, tool: string) => edit({ op: "give_tool", agent, tool });
export const takeTool = (agent: string, tool: string) => edit({ op: "take_tool", agent, tool });

/** What a wire from this handle could be joined to. */
export function findFits(handle: Handle) {
  const flow = useFlow.getState().path ?? "";
  const follow = follower();
  return allSaved().then(() => call("findFits", { flow, handle: followed(handle, follow) }));
}

export const travel = (way: "undo" | "redo") =>
  change(({ flow, tab, change }) => call(way, { flow, tab, change })).catch(complain);
