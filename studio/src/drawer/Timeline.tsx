import { useState } from "react";
import { Values } from "../chat/ToolCard";
import { kindOf } from "../flow/catalogue";
import { labelOf } from "../flow/store";
import type { Activation } from "../run/state";
import { useRun } from "../run/store";
import type { Usage } from "../api/generated";
import { Button } from "../ui/Button";
import { count, dollars, timing } from "../ui/format";
import { groupBy } from "../ui/groupBy";
import { NodeIcon } from "../ui/NodeIcon";

const PAGE = 200;

interface Span {
  key: string;
  depth: number;
  label: string;
  /** A node's type, or else what kind of step it is. */
  kind: string;
  status?: string;
  began: number;
  seconds?: number;
  usage?: Usage | null;
  details: Record<string, unknown>;
}

/** Each activation, followed by its own steps and the activations that it started, by time. */
function spansOf(activations: Activation[]): Span[] {
  const children = groupBy(activations, ({ start }) => start.parent ?? null);
  const tree = ({ path, start, end, steps, lineage }: Activation): Span[] => {
    const depth = lineage.length - 1;
    const own: Span = {
      key: path,
      depth,
      label: labelOf(start.node ?? ""),
      kind: start.node_type,
      status: end?.status ?? "running",
      began: start.at,
      seconds: end && end.at - start.at,
      usage: end?.usage,
      details: { model: start.model, input: start.input, output: end?.text, error: end?.error },
    };
    const below = [
      ...steps.map((step, index) => [stepSpan(step, `${path}#${index}`, depth + 1)]),
      ...(children.get(path) ?? []).map(tree),
    ];
    return [own, ...below.sort((a, b) => (a[0]?.began ?? 0) - (b[0]?.began ?? 0)).flat()];
  };
  return (children.get(null) ?? []).flatMap(tree);
}

function stepSpan(step: Activation["steps"][number], key: string, depth: number): Span {
  const common = { key, depth, kind: step.kind, began: step.began, seconds: step.seconds };
  if (step.kind === "leg") {
    const { model, reasoning, text, usage } = step;
    return { ...common, label: `leg ${step.number}`, usage, details: { model, reasoning, text } };
  }
  const details = { ...step.arguments, "→": step.error ?? step.result };
  return { ...common, label: step.tool, status: step.error ? "failed" : undefined, details };
}

export function Timeline() {
  const { activations, began, latest } = useRun(({ run }) => run);
  const [shown, setShown] = useState(PAGE);
  const [open, setOpen] = useState<string | null>(null);
  const spans = spansOf([...activations.values()]);
  const share = (seconds: number) => `${(100 * seconds) / (latest - began || 1)}%`;
  return (
    <div className="scroll timeline" aria-label="Timeline">
      <div className="span caption">
        <span>Step</span>
        <span />
        <span>Time</span>
        <span>Tokens</span>
        <span>Cost</span>
      </div>
      {spans.slice(0, shown).map(({ key, kind, seconds, usage, ...span }) => (
        <div key={key}>
          <button
            className={`span ${span.status ? "whole" : kind}`}
            data-status={span.status}
            aria-expanded={open === key}
            onClick={() => setOpen(open === key ? null : key)}
          >
            <span
              className="row"
              style={{ paddingLeft: span.depth * 14 }}
              data-group={kindOf(kind)?.group}
            >
              {kindOf(kind) && <NodeIcon icon={kindOf(kind)?.icon} />}
              <span className="clip">{span.label}</span>
            </span>
            <span className="track">
              <i
                style={{
                  left: share(span.began - began),
                  width: share(seconds ?? latest - span.began),
                }}
              />
            </span>
            <span className="figure">{seconds !== undefined && timing(seconds)}</span>
            <span className="figure">
              {usage && count(usage.input_tokens + usage.output_tokens)}
            </span>
            <span className="figure">{!!usage?.cost_usd && dollars(usage.cost_usd)}</span>
          </button>
          {open === key && (
            <Values
              values={Object.fromEntries(Object.entries(span.details).filter(([, v]) => v))}
            />
          )}
        </div>
      ))}
      {spans.length > shown && (
        <Button look="ghost" onClick={() => setShown(shown + PAGE)}>
          Show more ({spans.length - shown} left)
        </Button>
      )}
    </div>
  );
}
