/** What went into and came out of a node, or the whole flow, in the run on show. */

import { ChevronLeft, ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useShallow } from "zustand/shallow";
import { useRun } from "../run/store";
import { toggleLastRun, usePanels } from "../shell/panels";
import { CopyButton, IconButton } from "../ui/Button";

const MOST_SHOWN = 20_000;

export function NodeRun({ id }: { id: string }) {
  const [chosen, setChosen] = useState<number>();
  const paths = useRun(
    useShallow(({ run }) =>
      [...run.activations.values()].flatMap(({ path, start }) => (start.node === id ? path : [])),
    ),
  );
  const failed = useRun(({ run }) =>
    paths.findIndex((path) => run.activations.get(path)?.end?.error),
  );
  const index = Math.min(chosen ?? (failed < 0 ? Infinity : failed), paths.length - 1);
  const start = useRun(({ run }) => run.activations.get(paths[index] ?? "")?.start);
  const end = useRun(({ run }) => run.activations.get(paths[index] ?? "")?.end);
  if (!paths.length) return null;
  const turns = paths.length > 1 && (
    <>
      <IconButton
        small
        label="Earlier turn"
        icon={ChevronLeft}
        disabled={index === 0}
        onClick={() => setChosen(index - 1)}
      />
      <span className="figure">
        {index + 1} of {paths.length}
      </span>
      <IconButton
        small
        label="Later turn"
        icon={ChevronRight}
        disabled={index === paths.length - 1}
        onClick={() => setChosen(index + 1)}
      />
    </>
  );
  return (
    <Texts actions={turns} texts={{ Error: end?.error, Output: end?.text, Input: start?.input }} />
  );
}

export function FlowRun() {
  const end = useRun(({ run }) => run.end);
  return end?.text ? <Texts texts={{ Result: end.text }} /> : null;
}

function Texts(props: { actions?: ReactNode; texts: Record<string, string | null | undefined> }) {
  const open = usePanels((panels) => panels.lastRun);
  return (
    <div className="last-run" role="group" aria-label="In this run">
      <header className="row">
        <button className="row grow" aria-expanded={open} onClick={toggleLastRun}>
          <ChevronRight className="twist" />
          In this run
        </button>
        {open && props.actions}
      </header>
      {open && (
        <div className="scroll">
          {Object.entries(props.texts).map(
            ([name, text]) => text && <Text key={name} name={name} text={text} />,
          )}
        </div>
      )}
    </div>
  );
}

function Text({ name, text }: { name: string; text: string }) {
  return (
    <div role="group" aria-label={name}>
      <div className="row">
        <span className="grow caption">{name}</span>
        <CopyButton text={() => text} />
      </div>
      <p className="said">{text.length > MOST_SHOWN ? `${text.slice(0, MOST_SHOWN)}…` : text}</p>
    </div>
  );
}
