import { MessagesSquare } from "lucide-react";
import { useEffect } from "react";
import { Composer } from "../chat/Composer";
import { Conversation } from "../chat/Conversation";
import { readEarlier, readSession, send, useSession } from "../chat/session";
import "../chat/session.css";
import { Sessions } from "../chat/Sessions";
import { follows, Turn } from "../chat/Turn";
import { stopRunById } from "../run/actions";
import { isUnderWay, useRun } from "../run/store";
import { useFlow } from "../flow/store";
import { Button } from "../ui/Button";
import { Empty } from "../ui/Empty";
import { Follow } from "../ui/Follow";

export function ChatTab() {
  const { session, chats, exchanges } = useSession();
  const path = useFlow((flow) => flow.path);
  const history = useRun((shown) => shown.history);
  useEffect(readSession, [path, history]);
  const starting = useRun((shown) => shown.starting !== null);
  const open = useRun(
    ({ run }) =>
      exchanges?.findLast((each) => isUnderWay(follows(run, each) ? run.status : each.status))?.run,
  );
  const total = chats.find((chat) => chat.session === session)?.messages ?? 0;
  return (
    <div className="live-chat">
      <Sessions />
      <div className="stack grow">
        {!exchanges ? (
          <div className="grow" />
        ) : exchanges.length ? (
          <Follow key={exchanges.at(-1)?.run} role="log">
            <Conversation>
              {total > exchanges.length && (
                <Button look="ghost" className="earlier" onClick={readEarlier}>
                  Show earlier messages
                </Button>
              )}
              {exchanges.map((exchange) => (
                <Turn key={exchange.run} exchange={exchange} />
              ))}
            </Conversation>
          </Follow>
        ) : (
          <Empty icon={MessagesSquare} title="Talk to the flow">
            Each message is a run, which the canvas shows. Agents with history remember the chat.
          </Empty>
        )}
        <Composer
          busy={!exchanges || starting || !!open}
          placeholder="Message the flow…"
          onSend={send}
          onStop={open ? () => stopRunById(open) : undefined}
        />
      </div>
    </div>
  );
}
