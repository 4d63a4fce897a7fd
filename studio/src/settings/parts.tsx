/** What the pages of Settings are made of. */

import { LoaderCircle, Plus, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button, IconButton } from "../ui/Button";
import { Notice } from "../ui/Notice";
import { complain } from "../ui/Toast";

interface PageProps {
  title: string;
  about: string;
  add?: { label: string; form: (close: () => void) => ReactNode };
  children: ReactNode;
}

export function Page({ title, about, add, children }: PageProps) {
  const [adding, setAdding] = useState(false);
  return (
    <div className="scroll page">
      <header className="row">
        <div className="grow">
          <h2>{title}</h2>
          <p className="faint">{about}</p>
        </div>
        {add && (
          <Button icon={Plus} disabled={adding} onClick={() => setAdding(true)}>
            {add.label}
          </Button>
        )}
      </header>
      {adding && add?.form(() => setAdding(false))}
      {children}
    </div>
  );
}

interface LineProps {
  name: string;
  detail: string;
  tags?: ReactNode;
  problem?: string | null;
  /** Answers with what it found, or throws the reason that it failed. */
  test?: () => Promise<string>;
  edit?: { label: string; form: (close: () => void) => ReactNode };
  remove?: () => Promise<unknown>;
}

export function Line({ name, detail, tags, problem, test, edit, remove }: LineProps) {
  const [trial, setTrial] = useState<{ status: "done" | "failed"; text: string } | "running">();
  const [step, setStep] = useState<"editing" | "confirming">();
  const back = () => setStep(undefined);
  function runTest() {
    setTrial("running");
    test?.().then(
      (text) => setTrial({ status: "done", text }),
      (error: Error) => setTrial({ status: "failed", text: error.message }),
    );
  }
  return (
    <li className="stack" aria-label={name}>
      <div className="row">
        <div className="grow">
          <p className="row">
            <strong className="clip">{name}</strong>
            {tags}
          </p>
          <p className="clip faint">{detail}</p>
        </div>
        {edit && (
          <Button look={test ? "ghost" : "plain"} onClick={() => setStep("editing")}>
            {edit.label}
          </Button>
        )}
        {test && (
          <Button disabled={trial === "running"} onClick={runTest}>
            {trial === "running" && <LoaderCircle className="spin" />}
            Test
          </Button>
        )}
        {step === "confirming" ? (
          <Button
            look="danger"
            autoFocus
            onBlur={back}
            onClick={() => remove?.().then(back, complain)}
          >
            Remove
          </Button>
        ) : (
          remove && (
            <IconButton
              label={`Remove ${name}`}
              icon={Trash2}
              onClick={() => setStep("confirming")}
            />
          )
        )}
      </div>
      {problem && <Notice status="failed">{problem}</Notice>}
      {typeof trial === "object" && <Notice status={trial.status}>{trial.text}</Notice>}
      {step === "editing" && edit?.form(back)}
    </li>
  );
}
