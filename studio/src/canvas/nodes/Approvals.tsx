import { NodeToolbar, Position } from "@xyflow/react";
import clsx from "clsx";
import { ChevronRight, ShieldQuestion } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { useShallow } from "zustand/shallow";
import type { Approval } from "../../api/generated";
import { useRunIsInChat } from "../../chat/session";
import { Values } from "../../chat/ToolCard";
import { decide, type Decision } from "../../run/actions";
import { approvalsOf } from "../../run/hooks";
import { useRun } from "../../run/store";
import { Button } from "../../ui/Button";
import { asText } from "../../ui/format";
import { Switch } from "../../ui/Switch";
import { Tip } from "../../ui/Tip";
import { makeRoomFor } from "../camera";

/** The first question that a node has for a person. It keeps its size at any zoom. */
export function Approvals({ id }: { id: string }) {
  const [first, ...others] = useRun(useShallow(({ run }) => approvalsOf(run, id)));
  const askedInChat = useRunIsInChat();
  if (!first || askedInChat) return null;
  return (
    <NodeToolbar isVisible position={Position.Bottom} offset={12} style={{ zIndex: 2000 }}>
      <Question key={first.id} approval={first} more={others.length} />
    </NodeToolbar>
  );
}

interface QuestionProps {
  approval: Approval;
  more: number;
  /** It is part of a conversation, and does not float over the canvas. */
  inline?: boolean;
}

export function Question({ approval, more, inline }: QuestionProps) {
  const { kind, tool, preview, effects, scopes, narrowing, arguments: given } = approval;
  const original = asText(given.text ?? preview ?? "");
  const [text, setText] = useState(original);
  const [reason, setReason] = useState("");
  const [busy, setBusy] = useState(false);
  const answer = (decision: Decision) => () => {
    setBusy(true);
    void decide(approval, decision).finally(() => setBusy(false));
  };
  const [narrow, setNarrow] = useState(true);
  const only = narrow ? narrowing?.value : undefined;
  const card = useRef<HTMLElement>(null);
  useEffect(() => void (card.current && makeRoomFor(card.current)), []);
  const edited = text === original ? undefined : text;
  const title = {
    permission: `Allow ${tool}?`,
    review: "Is this right?",
    interrupted: `${tool} was cut short. Run it again?`,
  }[kind];
  return (
    <section
      ref={inline ? undefined : card}
      className={clsx("approval stack", !inline && "floating nodrag nopan nowheel nokey")}
      aria-label="Approval"
      onClick={(event) => event.stopPropagation()} // Answering does not select the node.
    >
      <header className="row" data-status="waiting">
        <ShieldQuestion className="toned" />
        <strong className="grow">{title}</strong>
        {effects.map((effect) => (
          <span key={effect} className="chip" data-status="waiting">
            {effect}
          </span>
        ))}
      </header>
      {kind === "review" ? (
        <textarea
          className="input"
          aria-label="Text to review"
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
      ) : (
        <div className="evidence">
          {preview ? (
            <>
              <Diff text={preview} />
              <details>
                <summary className="row faint">
                  <ChevronRight className="twist" />
                  Arguments
                </summary>
                <Values values={given} />
              </details>
            </>
          ) : (
            <Values values={given} />
          )}
        </div>
      )}
      {kind === "review" && (
        <input
          className="input"
          placeholder="If you deny it, say why"
          value={reason}
          onChange={(event) => setReason(event.target.value)}
        />
      )}
      {narrowing && scopes.includes("always") && (
        <label className="row faint">
          <Switch checked={narrow} onCheckedChange={setNarrow} />
          <span className="clip" title={narrowing.value}>
            Keep “Always” to this {narrowing.kind}
          </span>
        </label>
      )}
      <footer className="row">
        <span className="grow faint">{more > 0 && `${more} more`}</span>
        <Button disabled={busy} onClick={answer({ approved: false, text: reason || undefined })}>
          Deny
        </Button>
        {scopes.includes("always") && (
          <Tip text="Let this flow use the tool without asking. Take it back in Settings.">
            <Button disabled={busy} onClick={answer({ approved: true, scope: "always", only })}>
              Always
            </Button>
          </Tip>
        )}
        <Button look="primary" disabled={busy} onClick={answer({ approved: true, text: edited })}>
          Approve
        </Button>
      </footer>
    </section>
  );
}

function Diff({ text }: { text: string }) {
  return (
    <pre className="diff">
      {text.split("\n").map((line, index) => (
        <div key={index} data-mark={index < 2 && /^(\+\+\+|---) /.test(line) ? "@" : line[0]}>
          {line}
        </div>
      ))}
    </pre>
  );
}
