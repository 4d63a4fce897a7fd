import { Ellipsis, Pencil, Plus, Trash2, Workflow } from "lucide-react";
import { useState } from "react";
import type { FlowEntry } from "../api/generated";
import { note } from "../drawer/console";
import { deleteFlow, openFlow, renameFlow } from "../flow/files";
import { useFlow } from "../flow/store";
import { Button, IconButton } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Form, TextField } from "../ui/Form";
import { Menu } from "../ui/Menu";

export function FlowList() {
  const flows = useFlow((flow) => flow.flows);
  return (
    <nav className="flows" aria-label="Flows">
      <header className="row">
        <h3 className="grow caption">Flows</h3>
        <IconButton small label="New flow" icon={Plus} onClick={() => openFlow(null)} />
      </header>
      <ul className="scroll">
        {flows?.map((entry) => (
          <FlowRow key={entry.flow} entry={entry} />
        ))}
        {flows?.length === 0 && <li className="faint nothing">None in this folder yet.</li>}
      </ul>
    </nav>
  );
}

function FlowRow({ entry: { flow, name } }: { entry: FlowEntry }) {
  const current = useFlow(({ path }) => path === flow);
  const hasNamesake = useFlow(({ flows }) =>
    flows?.some((o) => o.name === name && o.flow !== flow),
  );
  const [asking, setAsking] = useState<"rename" | "delete" | null>(null);
  const close = () => setAsking(null);
  const remove = async () => note("stopped", `${flow} was moved to ${await deleteFlow(flow)}`);
  return (
    <li>
      <button className="item" title={flow} aria-current={current} onClick={() => openFlow(flow)}>
        <Workflow />
        <span className="clip">
          {name} {hasNamesake && <span className="faint">{flow}</span>}
        </span>
      </button>
      <Menu
        trigger={
          <Button
            look="ghost"
            className="square small"
            icon={Ellipsis}
            aria-label={`More for ${flow}`}
          />
        }
        items={[
          { label: "Rename file…", icon: Pencil, act: () => setAsking("rename") },
          { label: "Delete…", icon: Trash2, act: () => setAsking("delete") },
        ]}
      />
      {asking === "rename" && (
        <Dialog title="Rename file" onClose={close}>
          <div className="dialog-body">
            <Form action="Rename" onClose={close} onSubmit={(text) => renameFlow(flow, text("to"))}>
              <TextField label="File name" name="to" defaultValue={flow} required />
              <p className="faint">Its runs, chats, memories and permissions move with it.</p>
            </Form>
          </div>
        </Dialog>
      )}
      {asking === "delete" && (
        <Dialog title={`Delete ${name}?`} onClose={close}>
          <div className="dialog-body">
            <Form action="Delete" danger onClose={close} onSubmit={remove}>
              <p>{flow} goes to Plait’s trash folder. The console will say where that is.</p>
            </Form>
          </div>
        </Dialog>
      )}
    </li>
  );
}
