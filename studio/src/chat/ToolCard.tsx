import { ChevronRight, CircleAlert, LoaderCircle, Wrench } from "lucide-react";
import { memo, useState } from "react";
import type { ToolCall } from "../run/state";
import { asText, briefly, timing } from "../ui/format";

export const ToolCard = memo(function ToolCard({ call, live }: { call: ToolCall; live: boolean }) {
  const [open, setOpen] = useState(false);
  const working = live && call.seconds === undefined;
  const outcome = call.error ?? call.result;
  return (
    <div className="tool-card" data-status={call.error ? "failed" : "warning"}>
      <button className="row" aria-expanded={open} onClick={() => setOpen(!open)}>
        {working ? (
          <LoaderCircle className="spin toned" />
        ) : call.error ? (
          <CircleAlert className="toned" />
        ) : (
          <Wrench className="toned" />
        )}
        <strong>{call.tool}</strong>
        <code className="grow clip">{briefly(call.arguments)}</code>
        {call.seconds !== undefined && <span className="figure">{timing(call.seconds)}</span>}
        <ChevronRight className="twist" />
      </button>
      {open && <Values values={{ ...call.arguments, ...(outcome != null && { "→": outcome }) }} />}
    </div>
  );
});

/** Named values, such as a call's arguments, as text. */
export function Values({ values }: { values: object }) {
  return (
    <dl className="values">
      {Object.entries(values).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>
            <pre>{asText(value)}</pre>
          </dd>
        </div>
      ))}
    </dl>
  );
}
