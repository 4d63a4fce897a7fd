import { create } from "zustand";
import { call, patiently } from "../api/client";
import type { AnswerParams, Approval, Effect, Result, StartParams, Upload } from "../api/generated";
import { flushDrafts } from "../flow/drafts";
import { allSaved, useFlow } from "../flow/store";
import { complain } from "../ui/Toast";
import { NO_RUN } from "./state";
import { isUnderWay, NOTHING_SHOWN, showRun, useRun } from "./store";

interface Options {
  files: File[];
  budget: string;
  allow: Effect[];
}

const NO_OPTIONS: Options = { files: [], budget: "", allow: [] };
export const useRunOptions = create(() => NO_OPTIONS);

// What was allowed for one flow is not allowed for the next.
useFlow.subscribe((now, before) => now.path !== before.path && useRunOptions.setState(NO_OPTIONS));

const budgetOf = ({ budget }: Options) => (budget ? Number(budget) : undefined);

export const useLane = create<NonNullable<StartParams["lane"]>>(() => "in-process");

/** With no message, the input node's is used. Answers whether a run began. */
export const startRun = (message?: string, session?: string) =>
  begin(async (order) =>
    call("startRun", {
      ...order,
      message,
      session,
      lane: useLane.getState(),
      timezone: Intl.DateTimeFormat().resolvedOptions().timeZone,
      attachments: await Promise.all(useRunOptions.getState().files.map(upload)),
    }),
  );

type Order = Pick<StartParams, "flow" | "key" | "budget" | "allow">;

/** Once every edit is saved, have `start` begin a run, and show it. Answers whether one began. */
export async function begin(start: (order: Order) => Promise<Result>): Promise<boolean> {
  const flow = useFlow.getState().path;
  if (!flow) return false;
  const key = crypto.randomUUID();
  const options = useRunOptions.getState();
  const before = useRun.getState().run.id;
  useRun.setState({ ...NOTHING_SHOWN, starting: key });
  try {
    flushDrafts();
    await allSaved();
    const result = await start({ flow, key, budget: budgetOf(options), allow: options.allow });
    if (useRun.getState().starting === key) show(result);
    return result.run !== null;
  } catch (error) {
    if (before && useRun.getState().starting === key) showRun(before);
    else useRun.setState(NOTHING_SHOWN);
    complain(error);
    return false;
  }
}

function show({ run, status, problems }: Result) {
  if (run) return showRun(run, "running");
  useRun.setState({ ...NOTHING_SHOWN, run: { ...NO_RUN, status }, refusals: problems });
}

export function stopRun() {
  const { starting: key, run } = useRun.getState();
  if (key) patiently(() => call("stopStart", { key })).catch(complain);
  else stopRunById(run.id ?? "");
}

export function stopRunById(run: string) {
  patiently(() => call("stopRun", { run })).catch(complain);
}

export function toggleRun() {
  const { starting, run } = useRun.getState();
  if (starting || isUnderWay(run.status)) stopRun();
  else void startRun();
}

export function resumeRun(run: string) {
  const options = useRunOptions.getState();
  call("resumeRun", { run, allow: options.allow, budget: budgetOf(options) }).catch(complain);
}

export type Decision = Omit<AnswerParams, "run" | "approval">;

export async function decide({ id }: Approval, decision: Decision) {
  const run = useRun.getState().run.id ?? "";
  await call("answerRun", { run, approval: id, ...decision }).catch(complain);
}

function upload(file: File): Promise<Upload> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onerror = () => reject(new Error(`${file.name} could not be read. Attach it again.`));
    reader.onload = () => {
      const address = String(reader.result);
      const data = address.slice(address.indexOf(",") + 1);
      resolve({ name: file.name, media_type: file.type, data });
    };
    reader.readAsDataURL(file);
  });
}
