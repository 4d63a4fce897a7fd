/** One visitor's conversation. The browser keeps it, and who they are, for each link. */

import { create } from "zustand";
import { useRunOptions } from "../run/actions";
import { ask, encoded, events, type Flow, link, type Outcome, Refusal } from "./server";

export interface Turn extends Outcome {
  message: string;
}

const KEPT_AS = `plait.chat.${link.split("_")[1]}`;
const MOST_TURNS = 200;
const PAUSE_MS = { running: 1000, waiting: 5000 };

const random = () => crypto.getRandomValues(new Uint32Array(5)).join("-").padEnd(16, "-");

function recalled(): { visitor: string; session: string; turns: Turn[] } {
  const fresh = { visitor: random(), session: random(), turns: [] };
  try {
    return { ...fresh, ...JSON.parse(localStorage.getItem(KEPT_AS) ?? "{}") };
  } catch {
    return fresh;
  }
}

export const useVisit = create(() => ({
  ...recalled(),
  flow: null as Flow | null,
  sending: false,
  trouble: "",
}));

const { getState: now, setState: set } = useVisit;

function keep() {
  const { visitor, session, turns } = now();
  try {
    localStorage.setItem(KEPT_AS, JSON.stringify({ visitor, session, turns }));
  } catch {
    // With storage full or forbidden, the conversation lasts as long as the tab.
  }
}

const complain = (error: unknown) => set({ trouble: (error as Error).message });

export const isOpen = (turn: Turn) => turn.status === "running" || turn.status === "waiting";

export async function open() {
  try {
    const [flow]: Flow[] = await (await ask(now().visitor, "flows")).json();
    if (!flow) throw new Error("This chat is not being served just now. Try again later.");
    document.title = flow.title;
    set({ flow });
    for (const turn of now().turns.filter(isOpen)) void follow({ ...turn, text: "" });
  } catch (error) {
    complain(error);
  }
}

export async function send(message: string): Promise<boolean> {
  const { visitor, session, flow } = now();
  set({ sending: true, trouble: "" });
  try {
    const attachments = await Promise.all(useRunOptions.getState().files.map(encoded));
    const timezone = Intl.DateTimeFormat().resolvedOptions().timeZone;
    const order = { flow: flow?.flow, message, session, timezone, attachments };
    const { run }: Outcome = await (await ask(visitor, "runs", order)).json();
    const turn: Turn = { run, message, status: "running", text: "" };
    useRunOptions.setState({ files: [] });
    set(({ turns }) => ({ turns: [...turns, turn].slice(-MOST_TURNS) }));
    keep();
    void follow(turn);
    return true;
  } catch (error) {
    complain(error);
    return false;
  } finally {
    set({ sending: false });
  }
}

export async function stop({ run }: Turn) {
  try {
    const { status, text }: Outcome = await (
      await ask(now().visitor, `runs/${run}/stop`, {})
    ).json();
    change(run, { status, text });
    keep();
  } catch (error) {
    complain(error);
  }
}

export function startOver() {
  set({ session: random(), turns: [], trouble: "" });
  keep();
}

function change(run: string, changes: Partial<Turn>) {
  set(({ turns }) => ({ turns: turns.map((t) => (t.run === run ? { ...t, ...changes } : t)) }));
}

/** To the run's end: through lost connections, restarts of the server, and waits for approval. */
async function follow(turn: Turn) {
  let after = "";
  for (;;) {
    try {
      for await (const { id, event } of events(now().visitor, turn.run, after)) {
        after = id;
        if (event.type === "run_end") {
          turn = { ...turn, status: event.result.status, text: event.result.text || turn.text };
        } else {
          turn = {
            ...turn,
            status: "running",
            text: "text" in event ? turn.text + event.text : "",
          };
        }
        change(turn.run, turn);
      }
    } catch (error) {
      if (error instanceof Refusal) {
        complain(error);
        change(turn.run, (turn = { ...turn, status: "failed" }));
      }
    }
    keep();
    if (!isOpen(turn)) return;
    const pause = PAUSE_MS[turn.status === "waiting" ? "waiting" : "running"];
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}
