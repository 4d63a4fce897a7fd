/** Text that has been typed and is not yet in the file. It outlives the field that shows it. */

import { useState } from "react";
import { create } from "zustand";
import { Refusal } from "../api/client";
import { type Follow, follower, identityOf } from "./renames";
import { useFlow } from "./store";

/** One stretch of typing: it undoes as one, and knows which version of the file it builds on. */
export interface Gesture {
  id: string;
  base: string;
  /** From the ids at the latest keystroke. */
  follow?: Follow;
}

type Save = (text: string, gesture: Gesture) => Promise<unknown>;

interface Draft {
  text: string;
  gesture: Gesture;
  save: Save;
  timer?: number;
  /** Why it could not be saved. */
  objection?: string;
  conflicts?: boolean;
}

export const useDrafts = create<Record<string, Draft | undefined>>(() => ({}));

const version = () => useFlow.getState().view?.version ?? "";
const keyOf = (owner: string | null, field: string) =>
  JSON.stringify([useFlow.getState().path, owner && identityOf(owner), field]);
const put = (key: string, draft?: Draft) => useDrafts.setState({ [key]: draft });

/** Counts the times that a field was left. Typing after that is another step of undo. */
let visits = 0;

export const discardDraft = (key: string) => put(key);

async function send(key: string) {
  const draft = useDrafts.getState()[key];
  if (!draft) return;
  clearTimeout(draft.timer);
  const sent = { ...draft, timer: undefined };
  put(key, sent);
  let left: Draft | undefined;
  try {
    await draft.save(draft.text, draft.gesture);
  } catch (error) {
    const conflicts = error instanceof Refusal && error.status === 409;
    left = { ...sent, conflicts, objection: (error as Error).message };
  }
  if (useDrafts.getState()[key] === sent) put(key, left);
}

/** Send whatever is waiting for a pause in the typing. */
export function flushDrafts() {
  for (const [key, draft] of Object.entries(useDrafts.getState())) if (draft?.timer) void send(key);
}

export const useDraftText = (owner: string | null, field: string) =>
  useDrafts((drafts) => drafts[keyOf(owner, field)]?.text);

interface Options {
  owner: string | null;
  field: string;
  saved: string;
  save: Save;
  pauseMs?: number;
  /** Whether saved text still stands for the value. While it does, "1." is not redrawn as "1". */
  meansTheSame?: (text: string) => boolean;
}

export function useDraft({ owner, field, saved, save, pauseMs = 400, meansTheSame }: Options) {
  const [typed, setTyped] = useState<string | null>(null);
  const key = keyOf(owner, field);
  const draft = useDrafts((drafts) => drafts[key]);
  return {
    input: {
      value: draft?.text ?? (typed && meansTheSame?.(typed) ? typed : saved),
      onBlur() {
        flushDrafts();
        setTyped(null);
        visits++;
      },
      onChange(text: string) {
        setTyped(text);
        const earlier = useDrafts.getState()[key];
        clearTimeout(earlier?.timer);
        const gesture = earlier?.gesture ?? { id: `${key} ${visits}`, base: version() };
        gesture.follow = follower();
        put(key, { ...earlier, text, gesture, save, timer: setTimeout(send, pauseMs, key) });
      },
    },
    objection: draft?.objection,
    discard() {
      put(key);
      setTyped(null);
    },
    insist: draft?.conflicts
      ? () => {
          draft.gesture.base = version();
          void send(key);
        }
      : undefined,
  };
}

export type DraftHandle = ReturnType<typeof useDraft>;
