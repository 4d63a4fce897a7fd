import { CircleAlert, RotateCw } from "lucide-react";
import type { Problem } from "../api/generated";
import { goTo } from "../canvas/selection";
import { note } from "../drawer/console";
import { labelOf } from "../flow/store";
import { resumeRun } from "../run/actions";
import { outermost } from "../run/hooks";
import { outcomeText } from "../run/outcome";
import { StatusIcon } from "../run/StatusIcon";
import { useRun } from "../run/store";
import { Button } from "../ui/Button";
import { explain } from "../ui/format";
import { Tip } from "../ui/Tip";
import { openDrawer } from "./panels";

const RESUMABLE = ["failed", "stopped", "interrupted"];

const located = (problem: Problem) =>
  (problem.node ? `${labelOf(problem.node)}: ` : "") + explain(problem);

/** A run's error begins with the id of the node that failed, which the canvas does not show. */
const relabelled = (error?: string | null) => error?.replace(/^[\w-]+(?=: )/, labelOf);

export function RunStatus() {
  const id = useRun(({ run }) => run.id);
  const status = useRun(({ run }) => run.status);
  const summary = useRun(({ run }) => outcomeText(run));
  const asker = useRun(({ run }) => run.approvals[0]?.node);
  const overBudget = useRun(({ run }) => run.end?.reason === "budget");
  const failure = useRun(
    ({ run, refusals }) => refusals.map(located).join("\n") || relabelled(run.end?.error),
  );
  if (!status) return null;
  return (
    <>
      {failure ? (
        <Failure text={failure} />
      ) : asker ? (
        <button className="chip" data-status="waiting" onClick={() => goTo(outermost(asker))}>
          <StatusIcon status="waiting" />
          <span className="clip">{labelOf(asker)} is waiting for you</span>
        </button>
      ) : (
        <button className="chip" data-status={status} onClick={() => openDrawer("Runs")}>
          <StatusIcon status={status} />
          <span className="clip">{summary}</span>
        </button>
      )}
      {id && (RESUMABLE.includes(status) || overBudget) && (
        <Tip text="Go on with the flow as it was, repeating no finished call">
          <Button look="ghost" icon={RotateCw} onClick={() => resumeRun(id)}>
            Resume
          </Button>
        </Tip>
      )}
    </>
  );
}

function Failure({ text }: { text: string }) {
  function send() {
    note("failed", text);
    openDrawer("Console");
  }
  return (
    <Tip side="bottom" text={text}>
      <button className="chip failure" data-status="failed" onClick={send}>
        <CircleAlert />
        <span className="clip">{text}</span>
      </button>
    </Tip>
  );
}
