import { useEffect, useState } from "react";
import { create } from "zustand";
import { complain } from "../ui/Toast";
import { call } from "./client";
import type { Api } from "./generated";

type Listing = {
  [Name in keyof Api]: Record<string, never> extends Api[Name]["params"] ? Name : never;
}[keyof Api];

const useChanges = create(() => 0);
const lastAnswers = new Map<string, unknown>();

/** A route's answer: the last one at once, and a fresh one now and after every `change`. */
export function useQuery<Name extends Listing>(name: Name) {
  const changes = useChanges();
  const [answer, setAnswer] = useState(lastAnswers.get(name));
  useEffect(() => {
    let wanted = true;
    call<Listing>(name, {}).then((fresh) => {
      lastAnswers.set(name, fresh);
      if (wanted) setAnswer(fresh);
    }, complain);
    return () => void (wanted = false);
  }, [name, changes]);
  return answer as Api[Name]["response"] | undefined;
}

export async function change<Name extends keyof Api>(name: Name, params: Api[Name]["params"]) {
  await call(name, params);
  useChanges.setState((changes) => changes + 1, true);
}
