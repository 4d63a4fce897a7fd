import { useEffect, useEffectEvent, useReducer } from "react";
import { flushSync } from "react-dom";
import type { RunState } from "./state";
import { useRun } from "./store";

const REDRAWS_PER_FRAME = 3;

/** Each redraws its component if it is out of date, and answers whether it was. */
const waiting = new Set<() => boolean>();
let frame = 0;

function takeTurns() {
  let left = REDRAWS_PER_FRAME;
  flushSync(() => {
    for (const redraw of waiting) {
      waiting.delete(redraw);
      if (redraw() && --left === 0) break;
    }
  });
  frame = waiting.size && requestAnimationFrame(takeTurns);
}

/**
 * For what changes with every delta. Such components take turns, so a frame costs the same however
 * many agents stream: a few are drawn at the full rate, and twenty in longer strides.
 */
export function usePaced<Value>(select: (run: RunState) => Value): Value {
  const [, render] = useReducer((count: number) => count + 1, 0);
  const value = select(useRun.getState().run);
  const isStale = useEffectEvent(() => select(useRun.getState().run) !== value);
  useEffect(() => {
    const redraw = () => isStale() && (render(), true);
    const queue = () => {
      waiting.add(redraw);
      frame ||= requestAnimationFrame(takeTurns);
    };
    queue();
    const stop = useRun.subscribe(queue);
    return () => {
      stop();
      waiting.delete(redraw);
    };
  }, []);
  return value;
}
