import clsx from "clsx";
import type { Item } from "../../flow/items";
import { useNodeStatus } from "../../run/hooks";
import { useBoard } from "../board";
import { sizeOfCard } from "../sizes";
import { Approvals } from "./Approvals";
import { useErrors } from "./Frame";
import { Pill } from "./Pill";
import { WiredHandles } from "./Ports";

/** From far away a card is its name and its colour. Small print would only cost time. */
export function Sketch({ item }: { item: Item }) {
  const status = useNodeStatus(item.id);
  const errors = useErrors(item);
  const landing = useBoard((board) => board.landing?.node === item.id);
  return (
    <div
      className={clsx("node card", { landing, unknown: !item.kind })}
      style={{ height: sizeOfCard(item).height }}
      data-group={item.kind?.group ?? ""}
      data-status={errors.length ? "refused" : status}
    >
      {status && <Pill id={item.id} />}
      <header className="row">
        <span className="tile" />
        <strong className="clip">{item.label}</strong>
      </header>
      <WiredHandles item={item} />
      {status === "waiting" && <Approvals id={item.id} />}
    </div>
  );
}
