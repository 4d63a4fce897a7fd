import { ArrowDown, ArrowUp, LogOut } from "lucide-react";
import { goTo } from "../canvas/selection";
import { edit } from "../flow/edits";
import type { Item } from "../flow/items";
import { useFlow } from "../flow/store";
import { IconButton } from "../ui/Button";
import { Tile } from "../ui/NodeIcon";

export function Members({ box }: { box: Item }) {
  const items = useFlow((flow) => flow.items);
  const members = box.members ?? [];
  if (!members.length) return <p className="faint">None yet. Drop nodes into the box.</p>;
  const move = (node: string, index: number) =>
    edit({ op: "move", nodes: [node], container: box.id, index });
  return (
    <ol className="members">
      {members.map((id, index) => (
        <li key={id} className="row">
          <button className="row grow" onClick={() => goTo(id)}>
            <Tile of={items.get(id)?.kind} />
            <span className="clip">{items.get(id)?.label}</span>
          </button>
          <IconButton
            small
            label="Earlier"
            icon={ArrowUp}
            disabled={index === 0}
            onClick={() => move(id, index - 1)}
          />
          <IconButton
            small
            label="Later"
            icon={ArrowDown}
            disabled={index === members.length - 1}
            onClick={() => move(id, index + 1)}
          />
          <IconButton
            small
            label="Take out"
            icon={LogOut}
            onClick={() => edit({ op: "move", nodes: [id], container: null })}
          />
        </li>
      ))}
    </ol>
  );
}
