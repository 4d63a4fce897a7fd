import type { End, Item } from "../flow/items";
import { labelOf, useFlow } from "../flow/store";
import { concerns } from "../run/log";
import type { Activation, RunState } from "../run/state";

export const watchedBy = (window: Item) => window.sources.map(({ node }) => node);

export const subjectOf = (window: Item) =>
  `of ${watchedBy(window).map(labelOf).join(", ") || "the flow"}`;

export const activationsOf = (run: RunState, watched: string[]) =>
  [...run.activations.values()].filter(({ lineage }) => concerns(lineage, watched));

const streamed = (turn?: Activation) =>
  turn?.steps.findLast((step) => step.kind === "leg")?.text ?? "";

/** The text at one end of a wire, as far as it has come. With no wire, the flow's result. */
export function textAt(run: RunState, source?: End): string {
  const turns = activationsOf(run, source ? [source.node] : []);
  if (!source) return run.end?.text ?? streamed(turns.findLast(({ start }) => start.final));
  const own = turns.findLast(({ start }) => start.node === source.node);
  if (source.port === "error") return own?.end?.error ?? "";
  const isMain = source.port === useFlow.getState().items.get(source.node)?.default_port;
  if (!isMain) return own?.end?.ports?.[source.port] ?? "";
  if (own?.end) return own.end.text;
  // A container has no text of its own until it ends, so the latest member to speak stands in.
  return streamed(own?.start.model ? own : turns.findLast((turn) => streamed(turn)));
}
