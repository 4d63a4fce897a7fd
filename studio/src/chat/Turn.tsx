import { Eye, Paperclip } from "lucide-react";
import { memo } from "react";
import type { Exchange } from "../api/generated";
import { Question } from "../canvas/nodes/Approvals";
import { Markdown } from "../editor/Markdown";
import { labelOf } from "../flow/store";
import type { RunState, ToolCall } from "../run/state";
import { isUnderWay, showRun } from "../run/store";
import { usePaced } from "../run/usePaced";
import { Button } from "../ui/Button";
import { dotted, words } from "../ui/format";
import { Notice } from "../ui/Notice";
import { Prompt, Working } from "./Conversation";
import { ToolCard } from "./ToolCard";

/** A reply that is under way is drawn from the canvas's run, as long as that is the one. */
export const follows = (run: RunState, exchange: Exchange) =>
  isUnderWay(exchange.status) && run.id === exchange.run && run.status !== null;

function told({ status, text, error, reason, tools }: Exchange) {
  const calls = tools.map((end): ToolCall => ({ ...end, kind: "tool", began: end.at }));
  return { status, text, error, reason, calls };
}

/** Of all the text in a run, only that of the agent which gives the answer is shown. */
function happening({ status, end, activations }: RunState) {
  const turns = [...activations.values()];
  const calls = turns.flatMap(({ steps }) => steps.filter((step) => step.kind === "tool"));
  const last = turns.findLast(({ start }) => start.final && start.model)?.steps.at(-1);
  const text = end?.text ?? (last?.kind === "leg" ? last.text : "");
  calls.sort((a, b) => a.began - b.began);
  return { status, text, error: end?.error, reason: end?.reason, calls };
}

function activity({ activations }: RunState): string {
  const turn = [...activations.values()].findLast(({ start, end }) => start.model && !end);
  if (!turn) return "Working";
  const step = turn.steps.filter(({ kind }) => kind === "leg").length;
  const last = turn.steps.at(-1);
  const doing = last?.kind === "tool" ? `using ${last.tool}` : "thinking";
  return dotted(`${labelOf(turn.start.node ?? "")} is ${doing}`, step > 1 && `step ${step}`);
}

/** One message of a session, and the flow's reply. */
export const Turn = memo(function Turn({ exchange }: { exchange: Exchange }) {
  const live = usePaced((run) => (follows(run, exchange) ? run : null));
  const { status, text, error, reason, calls } = live ? happening(live) : told(exchange);
  const [asked, ...others] = live?.approvals ?? [];
  const open = isUnderWay(status);
  return (
    <>
      <Prompt text={exchange.message} />
      {exchange.files.length > 0 && (
        <div className="row sent-files">
          {exchange.files.map((name, index) => (
            <span key={index} className="chip">
              <Paperclip />
              <span className="clip">{name}</span>
            </span>
          ))}
        </div>
      )}
      <article className="reply">
        {calls.map((call) => (
          <ToolCard key={call.call} call={call} live={open && !asked} />
        ))}
        {text && <Markdown text={text} />}
        {open && asked && <Question key={asked.id} approval={asked} more={others.length} inline />}
        {open && live && !asked && !text && <Working>{activity(live)}</Working>}
        {open && !live && (
          <div className="row">
            <Working>{status === "waiting" ? "Waiting for you" : "Working"}</Working>
            <Button look="ghost" icon={Eye} onClick={() => showRun(exchange.run)}>
              Follow
            </Button>
          </div>
        )}
        {error && <Notice status="failed">{error}</Notice>}
        {status === "limit" && (
          <Notice status="warning">It reached a limit: {words(reason ?? "")}.</Notice>
        )}
        {status === "stopped" && <p className="faint">Stopped.</p>}
        {status === "interrupted" && <p className="faint">Its process ended before it did.</p>}
        {status === "done" && !text && <p className="faint">It gave no text.</p>}
      </article>
    </>
  );
});
