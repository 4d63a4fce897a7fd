import { useShallow } from "zustand/shallow";
import type { NodeStatus, RunState } from "./state";
import { isUnderWay, useRun } from "./store";

/** The node on the canvas that stands for one which may be deep in a sub-flow. */
export const outermost = (node: string) => node.replace(/\/.*/, "");

export const approvalsOf = (run: RunState, id: string) =>
  run.approvals.filter(({ node }) => outermost(node) === id);

export const useNodeStatus = (id: string) =>
  useRun(({ run }): NodeStatus | undefined => {
    const status = run.nodes.get(id)?.status;
    if (!isUnderWay(run.status)) return isUnderWay(status ?? null) ? "stopped" : status;
    return approvalsOf(run, id).length ? "waiting" : status;
  });

export const useRefusals = (id: string) =>
  useRun(useShallow(({ refusals }) => refusals.filter(({ node }) => node === id)));

export const useIsActive = () =>
  useRun(({ run, starting }) => !!starting || isUnderWay(run.status));
