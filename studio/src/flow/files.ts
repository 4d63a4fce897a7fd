/** Opening, making and removing the folder's flows. */

import { call } from "../api/client";
import type { CreateParams, FlowView } from "../api/generated";
import { flushDrafts } from "./drafts";
import { accept, allSaved, CLOSED, useFlow } from "./store";

/** With null, the gallery is shown. */
export function openFlow(path: string | null) {
  if (path === useFlow.getState().path) return;
  flushDrafts();
  useFlow.setState({ path, ...CLOSED });
}

function show(view: FlowView) {
  openFlow(view.flow);
  accept(view);
}

export const createFlow = async (params: CreateParams) => show(await call("createFlow", params));

/** Without `to`, the file is named after the flow. */
export async function renameFlow(flow: string, to?: string) {
  flushDrafts();
  await allSaved();
  show(await call("renameFlow", { flow, to }));
}

export async function deleteFlow(flow: string) {
  const { kept_at } = await call("deleteFlow", { flow });
  const { path, flows } = useFlow.getState();
  if (path === flow) openFlow(flows?.find((each) => each.flow !== flow)?.flow ?? null);
  return kept_at;
}
