import { FlaskConical } from "lucide-react";
import { useState } from "react";
import { call, Refusal } from "../api/client";
import { useFlow } from "../flow/store";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Form, TextField } from "../ui/Form";
import { tell } from "../ui/Toast";
import { note } from "./console";

export function KeepAsTest({ run }: { run: string }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button look="ghost" icon={FlaskConical} onClick={() => setOpen(true)}>
        Keep as test
      </Button>
      {open && <Keeping run={run} onClose={() => setOpen(false)} />}
    </>
  );
}

function Keeping({ run, onClose }: { run: string; onClose: () => void }) {
  const flow = useFlow(({ path }) => path) ?? "";
  const [path, setPath] = useState(flow.replace(/\.\w+$/, ".test.yaml"));
  const [taken, setTaken] = useState<string | null>(null);
  const overwrite = path === taken;

  async function keep() {
    try {
      const { files } = await call("keepRun", { flow, run, file: path.trim(), overwrite });
      const message = `Kept as ${files[0]}. Run it with plait test.`;
      note("done", message);
      tell("done", message);
    } catch (error) {
      if (error instanceof Refusal && error.status === 409) setTaken(path);
      throw error;
    }
  }

  return (
    <Dialog title="Keep as test" onClose={onClose}>
      <div className="dialog-body">
        <Form
          action={overwrite ? "Replace" : "Keep"}
          danger={overwrite}
          onSubmit={keep}
          onClose={onClose}
        >
          <TextField
            label="File name"
            required
            value={path}
            onChange={(event) => setPath(event.target.value)}
          />
          <p className="faint">
            The test plays this run’s calls again with no model and no key, and fails when the flow
            sends or returns something else.
          </p>
        </Form>
      </div>
    </Dialog>
  );
}
