import { Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { call } from "../api/client";
import type { Memory } from "../api/generated";
import { Button, IconButton } from "../ui/Button";
import { Form } from "../ui/Form";
import { dotted, when } from "../ui/format";

const FIRST = 5;
const PAGE = 50;

interface Props {
  flow: string;
  onChange: () => void;
}

export function Memories({ memories, ...props }: Props & { memories: Memory[] }) {
  const [shown, setShown] = useState(FIRST);
  return (
    <>
      <ul className="notes">
        {memories.slice(0, shown).map((memory) => (
          <li key={memory.id}>
            <Note memory={memory} {...props} />
          </li>
        ))}
      </ul>
      {memories.length > shown && (
        <Button look="ghost" onClick={() => setShown(shown + PAGE)}>
          Show more ({memories.length - shown} left)
        </Button>
      )}
    </>
  );
}

function Note({ flow, memory, onChange }: Props & { memory: Memory }) {
  const { id, text, importance, saved } = memory;
  const [doing, setDoing] = useState<"edit" | "delete" | null>(null);
  const close = () => setDoing(null);
  const save = (typed: (name: string) => string) =>
    call("editMemory", {
      flow,
      id,
      text: typed("text"),
      importance: Number(typed("importance")),
    }).then(onChange);
  const forget = () => call("deleteMemory", { flow, id }).then(onChange);

  if (doing === "edit") {
    return (
      <Form action="Save" onSubmit={save} onClose={close}>
        <textarea className="input" name="text" aria-label="Memory" defaultValue={text} autoFocus />
        <label className="field inline">
          <span className="field-name">Importance</span>
          <select className="input" name="importance" defaultValue={importance}>
            {[1, 2, 3, 4, 5].map((level) => (
              <option key={level}>{level}</option>
            ))}
          </select>
        </label>
      </Form>
    );
  }
  if (doing === "delete") {
    return (
      <Form action="Delete" danger onSubmit={forget} onClose={close}>
        <p>{text}</p>
        <p className="faint">This cannot be undone.</p>
      </Form>
    );
  }
  return (
    <>
      <p>{text}</p>
      <footer className="row">
        <span className="grow figure">{dotted(when(saved), `importance ${importance}`)}</span>
        <IconButton small label="Edit memory" icon={Pencil} onClick={() => setDoing("edit")} />
        <IconButton small label="Delete memory" icon={Trash2} onClick={() => setDoing("delete")} />
      </footer>
    </>
  );
}
