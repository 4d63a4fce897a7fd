import { type ComponentProps, type ReactNode, useState } from "react";
import { Button } from "./Button";
import { Notice } from "./Notice";

interface Props {
  action: string;
  danger?: boolean;
  /** Given the text of each named field. What it throws is shown in the form. */
  onSubmit: (text: (name: string) => string) => Promise<unknown>;
  onClose: () => void;
  children: ReactNode;
}

export function Form({ action, danger, onSubmit, onClose, children }: Props) {
  const [error, setError] = useState("");
  const [busy, setBusy] = useState(false);
  return (
    <form
      className="stack form"
      onSubmit={(event) => {
        event.preventDefault();
        const data = new FormData(event.currentTarget);
        setBusy(true);
        onSubmit((name) => String(data.get(name) ?? "").trim())
          .then(onClose, (cause: Error) => setError(cause.message))
          .finally(() => setBusy(false));
      }}
    >
      {children}
      {error && <Notice status="failed">{error}</Notice>}
      <div className="actions">
        <Button onClick={onClose}>Cancel</Button>
        <Button type="submit" look={danger ? "danger" : "primary"} disabled={busy}>
          {action}
        </Button>
      </div>
    </form>
  );
}

export function Labelled({ label, children }: { label: string; children: ReactNode }) {
  return (
    <label className="field">
      <span className="field-name">{label}</span>
      {children}
    </label>
  );
}

export function TextField({ label, ...input }: ComponentProps<"input"> & { label: string }) {
  return (
    <Labelled label={label}>
      <input className="input" autoComplete="off" spellCheck={false} {...input} />
    </Labelled>
  );
}
