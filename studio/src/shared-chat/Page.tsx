import { Link2Off, MessageSquare, Square, SquarePen } from "lucide-react";
import { Tooltip } from "radix-ui";
import { memo } from "react";
import { Composer } from "../chat/Composer";
import { Conversation, Prompt } from "../chat/Conversation";
import { Markdown } from "../editor/Markdown";
import { Button } from "../ui/Button";
import { Empty } from "../ui/Empty";
import { Follow } from "../ui/Follow";
import { Notice } from "../ui/Notice";
import { isOpen, send, startOver, stop, type Turn, useVisit } from "./visit";
import "./page.css";

export function Page() {
  const { flow, turns, sending, trouble } = useVisit();
  const open = turns.find(isOpen);
  if (!flow) return trouble && <Empty icon={Link2Off}>{trouble}</Empty>;
  return (
    <Tooltip.Provider>
      <main className="visit">
        <header className="row">
          <h1 className="grow clip">{flow.title}</h1>
          {open ? (
            <Button icon={Square} onClick={() => stop(open)}>
              Stop
            </Button>
          ) : (
            <Button look="ghost" icon={SquarePen} disabled={!turns.length} onClick={startOver}>
              New chat
            </Button>
          )}
        </header>
        {turns.length ? (
          <Follow role="log">
            <Conversation>
              {turns.map((turn) => (
                <Exchange key={turn.run} turn={turn} />
              ))}
            </Conversation>
          </Follow>
        ) : (
          <Empty icon={MessageSquare} title={flow.title}>
            {flow.description || "Send a message to begin."}
          </Empty>
        )}
        <div role="alert" className="trouble">
          {trouble && <Notice status="failed">{trouble}</Notice>}
        </div>
        <Composer busy={sending || !!open} onSend={send} />
      </main>
    </Tooltip.Provider>
  );
}

const Exchange = memo(function Exchange({ turn: { message, text, status, run } }: { turn: Turn }) {
  return (
    <>
      <Prompt text={message} />
      <article className="reply">
        {text && <Markdown text={text} />}
        {(status === "waiting" || (status === "running" && !text)) && (
          <p className="row faint working">
            <span className="pulse" />
            {status === "waiting" ? "Waiting for someone to approve a step" : "Thinking"}
          </p>
        )}
        {status === "stopped" && <p className="faint">Stopped.</p>}
        {status === "limit" && (
          <Notice status="warning">It reached a limit before it finished.</Notice>
        )}
        {status === "failed" && (
          <Notice status="failed" remedy={`Whoever shared this chat can look up run ${run}.`}>
            Something went wrong.
          </Notice>
        )}
      </article>
    </>
  );
});
