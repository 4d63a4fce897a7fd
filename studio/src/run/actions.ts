import { create } from "zustand";
import { call, patiently } from "../api/client";
import type { AnswerParams, Approval, Effect, Result, Upload } from "../api/generated";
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

/** With no message, the input node's is used. Answers whether a run began. */
export async function startRun(message?: string): Promise<boolean> {
  const flow = useFlow.getState().path;
  if (!flow) return false;
  const key = crypto.randomUUID();
  const options = useRunOptions.getState();
  useRun.setState({ ...NOTHING_SHOWN, starting: key });
  try {
    flushDrafts();
    await allSaved();
    const result = await call("startRun", {
      flow,
      key,
      message,
      timezone: Intl.DateTimeFormat().resolvedOptions().timeZone,
      attachments: await Promise.all(options.files.map(upload)),
      budget: budgetOf(options),
      allow: options.allow,
    });
    if (useRun.getState().starting === key) show(result);
    return result.run !== null;
  } catch (error) {
    useRun.setState(NOTHING_SHOWN);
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
  const stop = () => (key ? call("stopStart", { key }) : call("stopRun", { run: run.id ?? "" }));
  patiently(stop).catch(complain);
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
