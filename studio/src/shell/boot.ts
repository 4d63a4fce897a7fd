/** The address bar names the flow and the run on show, so that a reload comes back to them. */

import { call, patiently, takeToken } from "../api/client";
import { stayConnected, useConnection } from "../api/live";
import { loadCatalogue } from "../flow/catalogue";
import { flushDrafts, useDrafts } from "../flow/drafts";
import { openFlow } from "../flow/files";
import { useFlow } from "../flow/store";
import { showRun, useRun } from "../run/store";

export async function boot() {
  await takeToken();
  addEventListener("hashchange", async () => {
    await takeToken();
    follow();
    write();
  });
  addEventListener("beforeunload", warnOfUnsaved);
  const [flows] = await Promise.all([patiently(listFlows), loadCatalogue()]);
  follow(flows[0]?.flow);
  useFlow.setState({ flows });
  useFlow.subscribe((now, before) => now.path !== before.path && write());
  useRun.subscribe((now, before) => now.watch !== before.watch && write());
  stayConnected();
}

const listFlows = () =>
  call("listFlows", {}).catch((error) => {
    useConnection.setState(error.status === 401 ? "locked" : "lost", true);
    throw error;
  });

function follow(otherwise?: string) {
  const address = new URLSearchParams(location.hash.slice(1));
  const [flow, run] = [address.get("flow") ?? otherwise, address.get("run")];
  if (flow) openFlow(flow);
  if (run && run !== useRun.getState().watch?.run) showRun(run);
}

function write() {
  const [flow, run] = [useFlow.getState().path, useRun.getState().watch?.run];
  const address = new URLSearchParams({ ...(flow && { flow }), ...(run && { run }) });
  history.replaceState(null, "", `#${address}`);
}

function warnOfUnsaved(event: BeforeUnloadEvent) {
  flushDrafts();
  const unsaved = useFlow.getState().saving || Object.values(useDrafts.getState()).some(Boolean);
  if (unsaved) event.preventDefault();
}
