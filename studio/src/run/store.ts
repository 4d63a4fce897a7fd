/** The run that the canvas shows. */

import { create } from "zustand";
import type { Problem, RunEvents, RunRow } from "../api/generated";
import { note } from "../drawer/console";
import { useFlow } from "../flow/store";
import { outcomeText } from "./outcome";
import { reduce } from "./reduce";
import { NO_RUN, type RunState } from "./state";

interface Shown {
  run: RunState;
  /** The run to hear of, and how far it has been heard. */
  watch: { run: string; cursor: string } | null;
  /** The key of a press of Run that the server has not yet answered. */
  starting: string | null;
  refusals: Problem[];
}

export const NOTHING_SHOWN: Shown = { run: NO_RUN, watch: null, starting: null, refusals: [] };

export const useRun = create<Shown & { history: RunRow[] }>(() => ({
  ...NOTHING_SHOWN,
  history: [],
}));

useFlow.subscribe((now, before) => {
  if (now.path !== before.path) useRun.setState({ ...NOTHING_SHOWN, history: [] });
  else if (now.view !== before.view && useRun.getState().run.status === "refused") {
    useRun.setState(NOTHING_SHOWN);
  }
});

export const isUnderWay = (status: string | null) => status === "running" || status === "waiting";

export const isSpark = (run: RunRow) => run.sparked_by !== null;

export function showRun(id: string, status: RunState["status"] = null) {
  const run = { ...NO_RUN, id, status };
  useRun.setState({ ...NOTHING_SHOWN, run, watch: { run: id, cursor: "" } });
}

export function receive({ run: id, events, cursor, status }: RunEvents) {
  const { watch, run: before } = useRun.getState();
  if (watch?.run !== id) return;
  if (status === "missing") return useRun.setState(NOTHING_SHOWN);
  watch.cursor = cursor;
  const run = reduce(before, events);
  if (status === "interrupted") run.status = status;
  useRun.setState({ run });
  const justEnded = isUnderWay(before.status) && run.end !== before.end;
  if (justEnded && run.end) note(run.end.status, outcomeText(run));
}

/** A run that is under way is shown, whoever started it, unless another one is. Sparks are not. */
export function hearOfRuns(history: RunRow[]) {
  const shown = useRun.getState();
  useRun.setState({ history });
  const [latest, before] = [history, shown.history].map((runs) => runs.find((r) => !isSpark(r)));
  if (!latest || !isUnderWay(latest.status) || shown.starting || shown.watch?.run === latest.run) {
    return;
  }
  const isNews = before !== undefined && before.run !== latest.run;
  if (!shown.watch || (isNews && !isUnderWay(shown.run.status))) showRun(latest.run);
}
