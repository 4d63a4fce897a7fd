import { dotted, seconds, words } from "../ui/format";
import type { NodeState } from "./state";

/** The few words on a node that say how its run stands. */
export function pillText(node: NodeState, labelOf: (id: string) => string): string {
  switch (node.status) {
    case "running":
      return activity(node, labelOf);
    case "done":
      return `✓ ${seconds(node.end?.seconds ?? 0)}`;
    case "limit":
      return dotted("limit", words(node.end?.reason ?? ""));
    case "failed":
      return "error";
    case "skipped":
      return "";
    default:
      return node.status;
  }
}

function activity({ doing, chars }: NodeState, labelOf: (id: string) => string): string {
  switch (doing?.type) {
    case "leg_start":
      return `leg ${doing.leg}`;
    case "leg_retry":
      return `leg ${doing.leg} · retrying`;
    case "delta":
      return `${chars} chars`;
    case "pipeline_step":
      return `step ${doing.step} · ${labelOf(doing.member)}`;
    case "loop_pass":
      return `loop ${doing.number}/${doing.of}`;
    case "progress":
      return dotted(
        doing.label,
        !!doing.total && `${Math.floor((100 * doing.done) / doing.total)}%`,
      );
    default:
      return "working";
  }
}
