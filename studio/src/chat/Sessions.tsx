import { SquarePen, Trash2 } from "lucide-react";
import { useState } from "react";
import type { Chat } from "../api/generated";
import { IconButton } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Form } from "../ui/Form";
import { dotted, plural, when } from "../ui/format";
import { deleteSession, newSession, openSession, useSession } from "./session";

export function Sessions() {
  const chats = useSession((now) => now.chats);
  const current = useSession((now) => now.session);
  const [doomed, setDoomed] = useState<Chat | null>(null);
  const close = () => setDoomed(null);
  return (
    <nav className="sessions" aria-label="Chats">
      <header className="row">
        <h3 className="grow caption">Chats</h3>
        <IconButton small label="New chat" icon={SquarePen} onClick={newSession} />
      </header>
      <ul className="scroll">
        {chats.map((chat) => (
          <li key={chat.session}>
            <button
              className="item"
              title={`Session ${chat.session}`}
              aria-current={chat.session === current}
              onClick={() => openSession(chat.session)}
            >
              <span className="grow">
                <p className="clip">{chat.opening || chat.session}</p>
                <p className="clip figure">
                  {dotted(when(chat.updated), plural(chat.messages, "message"))}
                </p>
              </span>
            </button>
            <IconButton small label="Delete chat" icon={Trash2} onClick={() => setDoomed(chat)} />
          </li>
        ))}
        {chats.length === 0 && <li className="faint nothing">None yet.</li>}
      </ul>
      {doomed && (
        <Dialog title="Delete this chat?" onClose={close}>
          <div className="dialog-body">
            <Form
              action="Delete"
              danger
              onClose={close}
              onSubmit={() => deleteSession(doomed.session)}
            >
              <p>
                The flow’s agents forget its {plural(doomed.messages, "message")}. Its runs, and the
                memories that characters saved, stay.
              </p>
            </Form>
          </div>
        </Dialog>
      )}
    </nav>
  );
}
