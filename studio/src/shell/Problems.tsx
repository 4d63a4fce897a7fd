import { CircleAlert, Shield, TriangleAlert } from "lucide-react";
import type { Effect, Problem } from "../api/generated";
import { goTo } from "../canvas/selection";
import { labelOf, useFlow } from "../flow/store";
import { Button } from "../ui/Button";
import { dotted, plural } from "../ui/format";
import { Notice } from "../ui/Notice";
import { Popover } from "../ui/Popover";
import { Tip } from "../ui/Tip";
import { openDrawer } from "./panels";

export const EFFECTS: Record<Effect, string> = {
  read: "Read files and data",
  write: "Change files and data",
  execute: "Run commands in a sandbox",
  network: "Reach the internet",
  host: "Run commands with no sandbox",
};

/** What the flow may touch. */
export function Effects() {
  const effects = useFlow(({ view }) => view?.effects);
  if (!effects?.length) return null;
  return (
    <Tip text={["This flow may:", ...effects.map((effect) => `· ${EFFECTS[effect]}`)].join("\n")}>
      <span className="chip" tabIndex={0}>
        <Shield />
        <span className="spare-words">{dotted(...effects)}</span>
      </span>
    </Tip>
  );
}

export function Problems() {
  const view = useFlow((flow) => flow.view);
  if (!view) return null;
  const { errors, warnings } = view;
  if (!errors.length && !warnings.length) return null;
  const Icon = errors.length ? CircleAlert : TriangleAlert;
  const count = errors.length
    ? plural(errors.length, "problem")
    : plural(warnings.length, "warning");
  const trigger = (
    <Button look="ghost" aria-label={count} data-status={errors.length ? "failed" : "warning"}>
      <Icon className="toned" />
      <span className="spare-words">{count}</span>
    </Button>
  );
  return (
    <Popover align="end" trigger={trigger}>
      {(close) => (
        <div className="stack problems" onClick={close}>
          {[...errors, ...warnings].map((problem, index) => (
            <button key={index} onClick={() => show(problem)}>
              <Notice status={index < errors.length ? "failed" : "warning"} remedy={problem.remedy}>
                {problem.node && <strong>{labelOf(problem.node)}: </strong>}
                {problem.message}
              </Notice>
            </button>
          ))}
        </div>
      )}
    </Popover>
  );
}

function show({ node }: Problem) {
  if (node && useFlow.getState().items.has(node)) goTo(node);
  else openDrawer("YAML");
}
