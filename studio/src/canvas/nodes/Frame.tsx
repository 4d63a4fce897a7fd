import clsx from "clsx";
import { Ellipsis, TriangleAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useDraftText } from "../../flow/drafts";
import type { Item } from "../../flow/items";
import { useNodeStatus, useRefusals } from "../../run/hooks";
import { IconButton } from "../../ui/Button";
import { explain } from "../../ui/format";
import { Tile } from "../../ui/NodeIcon";
import { Notice } from "../../ui/Notice";
import { Tip } from "../../ui/Tip";
import { useBoard } from "../board";
import { Approvals } from "./Approvals";
import { Pill } from "./Pill";
import { hasMorePorts, MainHandles, PortRows } from "./Ports";

interface Props {
  item: Item;
  /** Shown after the label. */
  note?: string;
  actions?: ReactNode;
  children?: ReactNode;
}

export function useErrors(item: Item) {
  const refusals = useRefusals(item.id);
  // An empty box already asks to be filled, so it is only marked once a run is refused.
  return item.errors.length && item.members?.length !== 0 ? item.errors : refusals;
}

/** What every node has: a heading, ports, problems and the marks of a run. */
export function Frame({ item, note, actions, children }: Props) {
  const [allPorts, setAllPorts] = useState(false);
  const status = useNodeStatus(item.id);
  const errors = useErrors(item);
  const landing = useBoard((board) => board.landing?.node === item.id);
  const name = useDraftText(item.id, "name");
  return (
    <div
      className={clsx("node", item.shape, { landing, unknown: !item.kind })}
      data-group={item.kind?.group ?? ""}
      data-status={errors.length ? "refused" : status}
    >
      <Pill id={item.id} />
      <header className="row">
        <Tile of={item.kind} />
        <strong className="clip">{name || item.label}</strong>
        <span className="grow clip faint">{note}</span>
        {actions}
        {hasMorePorts(item) && (
          <IconButton
            small
            className="nodrag on-hover"
            label={allPorts ? "Fewer ports" : "All ports"}
            icon={Ellipsis}
            onClick={() => setAllPorts(!allPorts)}
          />
        )}
        {item.warnings.length > 0 && (
          <Tip text={item.warnings.map(explain).join("\n")}>
            <TriangleAlert className="toned" data-status="warning" aria-label="Warning" />
          </Tip>
        )}
      </header>
      {children}
      <div className="node-foot">
        <PortRows item={item} all={allPorts} />
        {errors.map(({ message, remedy }) => (
          <Notice key={message} status="failed" remedy={remedy}>
            {message}
          </Notice>
        ))}
      </div>
      <MainHandles item={item} />
      {status === "waiting" && <Approvals id={item.id} />}
    </div>
  );
}
