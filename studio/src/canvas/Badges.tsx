import clsx from "clsx";
import { Plus, X } from "lucide-react";
import { useState } from "react";
import { kindOf, useCatalogue } from "../flow/catalogue";
import { giveTool, takeTool } from "../flow/edits";
import type { Item } from "../flow/items";
import { useFlow } from "../flow/store";
import { useRun } from "../run/store";
import { Choice, Chooser, matching } from "../ui/Chooser";
import { NodeIcon, Tile } from "../ui/NodeIcon";
import { Popover } from "../ui/Popover";
import { addCallee } from "./adding";
import { fitsInBox } from "./landing";

/** An agent's tools, and a way to give it another. */
export function Badges({ item, names }: { item: Item; names: string[] }) {
  const inUse = useRun(({ run }) => run.nodes.get(item.id)?.tool);
  const add = (
    <button className="badge add nodrag" aria-label="Add tool">
      <Plus />
      {names.length === 0 && "Tool"}
    </button>
  );
  return (
    <div className="badges">
      {names.map((name) => {
        const node = useFlow.getState().items.get(name);
        const kind = node ? node.kind : kindOf(name);
        const label = node?.label ?? kind?.title ?? name;
        const active = inUse === name || inUse?.startsWith(`${name}_`);
        return (
          <span key={name} className={clsx("badge", { active })} data-group={kind?.group ?? ""}>
            <NodeIcon icon={kind?.icon} />
            <span className="clip">{label}</span>
            <button
              className="nodrag"
              aria-label={`Remove ${label}`}
              onClick={() => takeTool(item.id, name)}
            >
              <X />
            </button>
          </span>
        );
      })}
      <Popover trigger={add}>{(close) => <ToolChooser agent={item} onDone={close} />}</Popover>
    </div>
  );
}

function ToolChooser({ agent, onDone }: { agent: Item; onDone: () => void }) {
  const [search, setSearch] = useState("");
  const types = useCatalogue((catalogue) => catalogue.types);
  const items = useFlow((flow) => flow.items);
  const helper = useCatalogue(({ entries }) => entries.find(({ preset }) => preset === "agent"));
  const offers = [
    ...types
      .filter((kind) => kind.role === "tool")
      .map((kind) => ({ name: kind.type, title: kind.title, note: kind.summary, kind })),
    { name: "", title: "Sub-agent", note: "A new agent that it can hand work to.", kind: helper },
    ...[...items.values()]
      .filter(({ id, kind, container }) => id !== agent.id && !container && fitsInBox(kind))
      .map(({ id, label, kind }) => ({ name: id, title: label, note: "In this flow", kind })),
  ].filter(({ name }) => ![...agent.badges, ...agent.tool_edges].includes(name));
  return (
    <Chooser placeholder="Give it a tool…" search={search} onSearch={setSearch}>
      {matching(offers, search, (offer) => [offer.title, offer.note]).map((offer) => (
        <Choice
          key={offer.name + offer.note}
          value={offer.name + offer.note}
          onSelect={() => {
            onDone();
            void (offer.name
              ? giveTool(agent.id, offer.name)
              : helper && addCallee(helper, agent.id));
          }}
        >
          <Offer kind={offer.kind} title={offer.title} note={offer.note} />
        </Choice>
      ))}
    </Chooser>
  );
}

export function Offer(props: { kind: Item["kind"]; title: string; note: string }) {
  return (
    <>
      <Tile of={props.kind} />
      <span className="grow">
        <p className="clip">{props.title}</p>
        <p className="clip faint">{props.note}</p>
      </span>
    </>
  );
}
