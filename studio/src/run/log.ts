/** The rows of an Events window. */

import type { Event } from "../api/generated";
import { briefly, dotted, plural, spent, timing, words } from "../ui/format";
import type { Row } from "./state";

export const MOST_ROWS = 150;

export const FAMILIES = [
  "Stream Deltas",
  "LLM Legs",
  "Tool Calls",
  "Agent Lifecycle",
  "Pipeline Steps",
  "Memory Updates",
] as const;
export type Family = (typeof FAMILIES)[number];

const BY_FIRST_WORD: Record<string, Family> = {
  delta: "Stream Deltas",
  leg: "LLM Legs",
  tool: "Tool Calls",
  pipeline: "Pipeline Steps",
  loop: "Pipeline Steps",
  memory: "Memory Updates",
};

export const familyOf = ({ type }: Event): Family =>
  BY_FIRST_WORD[type.replace(/_.*/, "")] ?? "Agent Lifecycle";

/** Whether something belongs to a watched node. With none to watch, everything does. */
export const concerns = (lineage: string[], watched: string[]) =>
  watched.length === 0 || watched.some((id) => lineage.includes(id));

export function lastRows(rows: Row[], watched: string[], hidden: Family[]): Row[] {
  const found: Row[] = [];
  for (let index = rows.length - 1; index >= 0 && found.length < MOST_ROWS; index--) {
    const row = rows[index];
    if (row && concerns(row.lineage, watched) && !hidden.includes(familyOf(row.event))) {
      found.push(row);
    }
  }
  return found.reverse();
}

export interface Summary {
  title: string;
  detail?: string | null;
  figure?: string;
  status?: string;
}

export function summarise(event: Event): Summary {
  switch (event.type) {
    case "run_start":
      return { title: event.resumed ? "run resumed" : "run started", detail: event.message };
    case "node_start":
      return { title: "started", detail: dotted(event.lane, event.model) };
    case "run_end":
    case "node_end":
      return {
        title: dotted(event.status, words(event.reason ?? "")),
        detail: event.error ?? spent(event.usage),
        figure: event.type === "node_end" ? timing(event.seconds) : "",
        status: event.status,
      };
    case "agentic_start":
      return { title: plural(event.tools.length, "tool"), detail: event.tools.join(", ") };
    case "agentic_step":
      return { title: `round ${event.step}` };
    case "approval_request":
      return { title: "waiting", detail: event.approval.tool, status: "waiting" };
    case "approval_answer":
      return { title: event.approved ? "approved" : "denied" };
    case "delta":
      return { title: event.kind, detail: event.text, figure: `${event.text.length} chars` };
    case "leg_start":
      return { title: `leg ${event.leg}`, detail: event.model };
    case "leg_retry":
      return { title: `leg ${event.leg} retries`, detail: event.error, status: "warning" };
    case "leg_end":
      return {
        title: `leg ${event.leg} ended`,
        detail: spent(event.usage),
        figure: timing(event.seconds),
      };
    case "tool_start":
      return { title: event.tool, detail: briefly(event.arguments) };
    case "tool_end":
      return {
        title: event.tool,
        detail: `→ ${event.error ?? event.result ?? ""}`,
        figure: timing(event.seconds),
        status: event.error ? "failed" : undefined,
      };
    case "pipeline_step":
      return { title: `step ${event.step}/${event.of}`, detail: event.member };
    case "loop_pass":
      return { title: `loop ${event.number}/${event.of}` };
    case "memory_update":
      return { title: event.action, detail: event.text };
    case "progress":
      return { title: event.label };
  }
}
