import type { Event, NodeEnd, RunEnd, Usage } from "../api/generated";
import type { Activation, Leg, NodeState, RunState, ToolCall } from "./state";

/** The state after `events`. Whatever they leave alone keeps its identity, and is not redrawn. */
export function reduce(before: RunState, events: Event[]): RunState {
  const run: RunState = {
    ...before,
    nodes: new Map(before.nodes),
    activations: new Map(before.activations),
    rows: [...before.rows],
    growing: new Map(before.growing),
  };
  for (const event of events) {
    run.latest = event.at;
    trackRun(run, event);
    trackActivation(run, event);
    trackNode(run, event);
    addRow(run, event);
  }
  return run;
}

function trackRun(run: RunState, event: Event) {
  switch (event.type) {
    case "run_start":
      run.began ||= run.latest;
      Object.assign(run, { id: event.run, message: event.message, status: "running", end: null });
      run.approvals = [];
      break;
    case "leg_end":
      if (!event.reused) run.usage = sum(run.usage, event.usage);
      break;
    case "approval_request":
      run.approvals = [...run.approvals, event.approval];
      break;
    case "approval_answer":
      run.approvals = run.approvals.filter(({ id }) => id !== event.id);
      break;
    case "memory_update":
      run.lastMemoryUpdate = event.seq;
      break;
    case "run_end":
      finish(run, event);
  }
}

function finish(run: RunState, end: RunEnd) {
  Object.assign(run, { end, status: end.status, usage: end.usage, approvals: end.approvals ?? [] });
  const status = end.status === "waiting" ? "waiting" : "stopped";
  for (const [id, node] of run.nodes) {
    const cutShort = node.status === "running";
    if (cutShort) run.nodes.set(id, { ...node, status, working: 0, tool: undefined });
  }
}

function trackActivation(run: RunState, event: Event) {
  const path = event.path ?? "";
  const known = run.activations.get(path);
  if (event.type === "node_start") {
    const above = run.activations.get(event.parent ?? "")?.lineage ?? [];
    const start = known?.start ?? event; // A resume announces it again.
    const lineage = [event.node ?? "", ...above];
    run.activations.set(path, { path, lineage, start, steps: known?.steps ?? [] });
  } else if (known && event.type === "node_end") {
    run.activations.set(path, { ...known, end: event });
  } else if (known) {
    const steps = stepsAfter(known.steps, event, run.latest);
    if (steps !== known.steps) run.activations.set(path, { ...known, steps });
  }
}

function stepsAfter(steps: Activation["steps"], event: Event, began: number) {
  const withLeg = (change: (leg: Leg) => Partial<Leg>) => {
    const last = steps.findLast((step) => step.kind === "leg");
    return steps.map((step) => (step === last ? { ...last, ...change(last) } : step));
  };
  switch (event.type) {
    case "leg_start": {
      const { leg: number, model } = event;
      const leg: Leg = { kind: "leg", number, model, began, text: "", reasoning: "" };
      return [...steps.filter((step) => step.kind !== "leg" || step.number !== number), leg];
    }
    case "delta": {
      const field = event.kind === "message" ? "text" : "reasoning";
      return withLeg((leg) => ({ [field]: leg[field] + event.text }));
    }
    case "leg_retry":
      return withLeg(() => ({ text: "", reasoning: "", model: event.model }));
    case "leg_end":
      return withLeg(() => ({ seconds: event.seconds, usage: event.usage }));
    case "tool_start": {
      const { call, tool } = event;
      const step: ToolCall = { kind: "tool", call, tool, arguments: event.arguments, began };
      return [...steps, step];
    }
    case "tool_end": {
      const { seconds, result, error } = event;
      const ended = { began: began - seconds, seconds, result, error };
      return steps.map((step) =>
        step.kind === "tool" && step.call === event.call ? { ...step, ...ended } : step,
      );
    }
    default:
      return steps;
  }
}

function trackNode(run: RunState, event: Event) {
  if (!event.node) return;
  const node = run.nodes.get(event.node) ?? { status: "running", working: 0, chars: 0 };
  const change = nodeChange(node, event);
  if (change) run.nodes.set(event.node, { ...node, ...change });
}

function nodeChange(node: NodeState, event: Event): Partial<NodeState> | undefined {
  switch (event.type) {
    case "node_start":
      return {
        status: "running",
        working: node.working + 1,
        ...(node.working === 0 && { doing: undefined, end: undefined }),
      };
    case "leg_start":
    case "leg_retry":
      return { doing: event, chars: 0 };
    case "delta":
      return { doing: event, chars: node.chars + event.text.length };
    case "leg_end":
      return event.reused ? undefined : { cost: (node.cost ?? 0) + (event.usage.cost_usd ?? 0) };
    case "pipeline_step":
    case "loop_pass":
    case "progress":
      return { doing: event };
    case "tool_start":
      return { tool: event.tool };
    case "tool_end":
      return { tool: undefined };
    case "node_end": {
      const working = Math.max(node.working - 1, 0);
      const end = graver(node.end, event);
      return { working, end, status: working ? "running" : end.status, tool: undefined };
    }
  }
}

/** Of activations that overlap, one that went wrong is the one to show. */
const graver = (earlier: NodeEnd | undefined, later: NodeEnd) =>
  earlier?.status === "failed" || (earlier?.status === "limit" && later.status === "done")
    ? earlier
    : later;

function addRow(run: RunState, event: Event) {
  const path = event.path ?? "";
  const index = run.growing.get(path) ?? -1;
  const row = run.rows[index];
  if (event.type === "delta" && row?.event.type === "delta" && row.event.kind === event.kind) {
    run.rows[index] = { ...row, event: { ...row.event, text: row.event.text + event.text } };
  } else if (event.type !== "progress") {
    run.growing.set(path, run.rows.length);
    run.rows.push({ event, lineage: run.activations.get(path)?.lineage ?? [event.node ?? ""] });
  }
}

const sum = (a: Usage, b: Usage): Usage => ({
  input_tokens: a.input_tokens + b.input_tokens,
  output_tokens: a.output_tokens + b.output_tokens,
  cost_usd: b.cost_usd == null ? a.cost_usd : (a.cost_usd ?? 0) + b.cost_usd,
});
