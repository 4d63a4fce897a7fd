import { ChevronRight } from "lucide-react";
import { Fragment, memo, type ReactNode } from "react";
import { Markdown } from "../editor/Markdown";
import { labelOf } from "../flow/store";
import type { Activation } from "../run/state";
import { dotted, seconds, spent, words } from "../ui/format";
import { Notice } from "../ui/Notice";
import { ToolCard } from "./ToolCard";
import "./chat.css";

export function Conversation({ children }: { children: ReactNode }) {
  return <div className="conversation">{children}</div>;
}

export function Prompt({ text }: { text: string }) {
  return <p className="bubble">{text}</p>;
}

/** What a flow came to, where that is not simply the last reply. */
export function Result({ text }: { text: string }) {
  return (
    <article className="reply result">
      <header>
        <strong>Result</strong>
      </header>
      <Markdown text={text} />
    </article>
  );
}

export function Working({ children }: { children: ReactNode }) {
  return (
    <p className="row faint working">
      <span className="pulse" />
      {children}
    </p>
  );
}

/** All that one node said and did in one turn. */
export const Reply = memo(function Reply({ turn, live }: { turn: Activation; live: boolean }) {
  const { start, end, steps } = turn;
  const last = steps.at(-1);
  const working = live && !end;
  const streamed = last?.kind === "leg" ? last.text : "";
  const answer = end?.text || streamed;
  return (
    <article className="reply">
      <header className="row">
        <strong className="clip">{labelOf(start.node ?? "")}</strong>
        {end && <span className="figure">{dotted(seconds(end.seconds), spent(end.usage))}</span>}
      </header>
      {steps.map((step) =>
        step.kind === "tool" ? (
          <ToolCard key={step.call} call={step} live={working} />
        ) : (
          <Fragment key={step.number}>
            {step.reasoning && step.reasoning !== answer && <Reasoning text={step.reasoning} />}
            {step !== last && step.text && step.text !== answer && <Markdown text={step.text} />}
          </Fragment>
        ),
      )}
      {answer && <Markdown text={answer} />}
      {working && !streamed && (
        <Working>{last?.kind === "tool" ? "Using tools" : "Thinking"}</Working>
      )}
      {end?.error && <Notice status="failed">{end.error}</Notice>}
      {end?.reason && <Notice status="warning">It reached a limit: {words(end.reason)}.</Notice>}
    </article>
  );
});

function Reasoning({ text }: { text: string }) {
  return (
    <details className="reasoning faint">
      <summary className="row">
        <ChevronRight className="twist" />
        Reasoning
      </summary>
      <p>{text}</p>
    </details>
  );
}
