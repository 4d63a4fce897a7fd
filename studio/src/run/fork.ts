/** Run from here: the flow as it is now, reusing all that a run did before a node. */

import { call } from "../api/client";
import type { Forked } from "../api/generated";
import { note } from "../drawer/console";
import { labelOf, useFlow } from "../flow/store";
import { tell } from "../ui/Toast";
import { begin, useLane } from "./actions";
import { useIsActive } from "./hooks";
import { isSpark, useRun } from "./store";

const names = new Intl.ListFormat("en");

/** It builds on the run that is on show, or else on the latest. Undefined where it cannot. */
export function useRunFrom(node: string | undefined) {
  const base = useRun(({ run, history }) => {
    const sparked = history.some((each) => each.run === run.id && isSpark(each));
    return (!sparked && run.id) || history.find((each) => !isSpark(each))?.run;
  });
  const runs = useFlow(({ items }) => items.get(node ?? "")?.role !== "window");
  const active = useIsActive();
  return node && base && runs && !active ? () => void fork(base, node) : undefined;
}

const fork = (run: string, node: string) =>
  begin(async (order) => {
    const forked = await call("forkRun", { ...order, run, node });
    const news = forked.result.run && surprises(forked);
    if (news) {
      note("warning", news);
      tell("warning", news);
    }
    return forked.result;
  });

function surprises({ changed, lane }: Forked): string {
  const verbs =
    changed.length > 1 ? "have changed too, so they run" : "has changed too, so it runs";
  return [
    changed.length > 0 && `${names.format(changed.map(labelOf))} ${verbs} again.`,
    lane !== useLane.getState() && `This keeps to the ${lane} lane of the run that it builds on.`,
  ]
    .filter(Boolean)
    .join(" ");
}
