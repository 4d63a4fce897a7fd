/** What a run looks like so far: its events, folded. */

import type { Approval, Event, NodeEnd, NodeStart, RunEnd, Usage } from "../api/generated";

export type NodeStatus = NodeEnd["status"] | "running";

interface Span {
  began: number;
  seconds?: number;
}

export interface Leg extends Span {
  kind: "leg";
  number: number;
  model: string;
  text: string;
  reasoning: string;
  usage?: Usage;
}

export interface ToolCall extends Span {
  kind: "tool";
  call: string;
  tool: string;
  arguments: Record<string, unknown>;
  result?: string | null;
  error?: string | null;
}

/** One time that a node ran. */
export interface Activation {
  path: string;
  /** Its node, then the nodes whose activations led to it. */
  lineage: string[];
  start: NodeStart;
  end?: NodeEnd;
  steps: (Leg | ToolCall)[];
}

export interface NodeState {
  status: NodeStatus;
  /** How many activations are under way, as in a map. */
  working: number;
  /** The last event that says what it is doing. */
  doing?: Event;
  /** Characters received in the current leg. */
  chars: number;
  tool?: string;
  /** Dollars, over all its activations. */
  cost?: number;
  end?: NodeEnd;
}

export interface Row {
  event: Event;
  lineage: string[];
}

export interface RunState {
  id: string | null;
  status: RunEnd["status"] | "running" | "interrupted" | null;
  message: string;
  began: number;
  latest: number;
  end: RunEnd | null;
  usage: Usage;
  nodes: Map<string, NodeState>;
  activations: Map<string, Activation>;
  approvals: Approval[];
  rows: Row[];
  /** The `seq` of the latest change to what a character keeps. */
  lastMemoryUpdate?: number;
  /** Where each activation's growing row is. */
  growing: Map<string, number>;
}

export const NO_RUN: RunState = {
  id: null,
  status: null,
  message: "",
  began: 0,
  latest: 0,
  end: null,
  usage: { input_tokens: 0, output_tokens: 0, cost_usd: null },
  nodes: new Map(),
  activations: new Map(),
  approvals: [],
  rows: [],
  growing: new Map(),
};
