import { ArrowUp, Paperclip, Square } from "lucide-react";
import { type KeyboardEvent, type MouseEvent, useState } from "react";
import { Attachments, chooseFiles } from "../run/Attachments";
import { IconButton } from "../ui/Button";

interface Props {
  busy: boolean;
  placeholder?: string;
  /** Answers whether the message was taken. If not, it stays in the box. */
  onSend: (text: string) => Promise<boolean>;
  /** While it is given, Stop stands in for Send. */
  onStop?: () => void;
}

export function Composer({ busy, placeholder = "Send a message…", onSend, onStop }: Props) {
  const [text, setText] = useState("");
  const ready = !busy && text.trim() !== "";

  async function send() {
    if (ready && (await onSend(text))) setText((now) => (now === text ? "" : now));
  }

  /** The second half of a double click on Send lands here. */
  const stop = (event: MouseEvent) => event.detail < 2 && onStop?.();

  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    void send();
  }

  return (
    <div className="stack composer">
      <Attachments />
      <div className="input">
        <IconButton label="Attach files" icon={Paperclip} onClick={chooseFiles} />
        <textarea
          className="grow"
          rows={1}
          placeholder={placeholder}
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={onKeyDown}
        />
        {onStop ? (
          <IconButton
            label="Stop the reply"
            look="danger"
            className="stop"
            icon={Square}
            onClick={stop}
          />
        ) : (
          <IconButton label="Send" look="primary" icon={ArrowUp} disabled={!ready} onClick={send} />
        )}
      </div>
    </div>
  );
}
