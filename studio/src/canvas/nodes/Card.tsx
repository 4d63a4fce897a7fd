import type { NodeProps } from "@xyflow/react";
import { Cpu } from "lucide-react";
import { memo } from "react";
import type { Item } from "../../flow/items";
import { fieldsOf } from "../../inspector/schema";
import { useRun } from "../../run/store";
import { dollars } from "../../ui/format";
import { Badges } from "../Badges";
import type { BoardNode } from "../board";
import { useIsDistant } from "../camera";
import { Frame } from "./Frame";
import { useRemeasure } from "./Ports";
import { Sketch } from "./Sketch";

const PROSE_EDITORS = ["markdown", "multiline", "template", "flow", "json"];

export const Card = memo(
  function Card({ data: { item } }: NodeProps<BoardNode>) {
    const distant = useIsDistant();
    useRemeasure(item.id, `${distant}`);
    if (distant) return <Sketch item={item} />;
    const gist = gistOf(item);
    return (
      <Frame item={item}>
        {gist.text && <p className={gist.own ? "gist" : "gist hint"}>{gist.text.slice(0, 200)}</p>}
        {item.takes_tools && (
          <div className="equipment">
            <Badges item={item} names={item.badges} />
            <ModelLine item={item} />
          </div>
        )}
      </Frame>
    );
  },
  (before, after) => before.data === after.data,
);

const inBrief = (value: unknown) =>
  typeof value === "string" ? value.trim().replace(/\n\s*\n/g, "\n") : JSON.stringify(value);

/** The node's main text, such as its prompt, or else what its type does. */
function gistOf({ kind, type, settings }: Item): { text: string; own: boolean } {
  if (!kind) return { text: `type: ${type}`, own: false };
  const main = fieldsOf(kind.settings).find(
    ([name, field]) => PROSE_EDITORS.includes(field["x-editor"] ?? "") && settings[name],
  );
  return main
    ? { text: inBrief(settings[main[0]]), own: true }
    : { text: kind.summary, own: false };
}

function ModelLine({ item }: { item: Item }) {
  const cost = useRun(({ run }) => run.nodes.get(item.id)?.cost);
  return (
    <p className="row figure model-line">
      <Cpu />
      <span className="grow clip">{item.model?.name}</span>
      {!!cost && dollars(cost)}
    </p>
  );
}
