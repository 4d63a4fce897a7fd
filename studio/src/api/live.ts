/** The tab's one standing connection, which follows whatever flow and run are on show. */

import { create } from "zustand";
import { accept, TAB, useFlow } from "../flow/store";
import { hearOfRuns, receive, useRun } from "../run/store";
import { complain } from "../ui/Toast";
import { listen, pause, Refusal } from "./client";
import type { Update } from "./generated";

export const useConnection = create<"open" | "lost" | "locked">(() => "open");

let current: AbortController | undefined;

export function stayConnected() {
  useFlow.subscribe((now, before) => now.path !== before.path && reconnect());
  useRun.subscribe((now, before) => now.watch !== before.watch && reconnect());
  reconnect();
}

function reconnect() {
  current?.abort();
  current = new AbortController();
  void keepListening(current.signal);
}

async function keepListening(signal: AbortSignal) {
  await Promise.resolve(); // A change of flow changes the run too, and needs one connection.
  while (!signal.aborted) {
    const { path, view } = useFlow.getState();
    const { watch } = useRun.getState();
    const runs = watch ? { [watch.run]: watch.cursor } : {};
    const watched = { flow: path, tab: TAB, revision: view?.revision, runs };
    let locked = false;
    try {
      for await (const update of listen(watched, signal)) {
        if (signal.aborted) return;
        useConnection.setState("open", true);
        try {
          apply(update);
        } catch (error) {
          complain(error);
        }
      }
    } catch (error) {
      locked = error instanceof Refusal && error.status === 401;
    }
    if (signal.aborted) return;
    useConnection.setState(locked ? "locked" : "lost", true);
    await pause();
  }
}

function apply(update: Update) {
  switch (update.type) {
    case "flows":
      return useFlow.setState({ flows: update.flows });
    case "flow":
      return accept(update.view);
    case "gone":
      return useFlow.setState({ gone: true });
    case "runs":
      return hearOfRuns(update.runs);
    case "events":
      return receive(update);
  }
}
