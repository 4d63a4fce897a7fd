import { List, ListFilter } from "lucide-react";
import { memo, useState } from "react";
import { useShallow } from "zustand/shallow";
import { Frame } from "../canvas/nodes/Frame";
import { Values } from "../chat/ToolCard";
import type { Item } from "../flow/items";
import { labelOf } from "../flow/store";
import { FAMILIES, type Family, familyOf, lastRows, summarise } from "../run/log";
import type { Row } from "../run/state";
import { useRun } from "../run/store";
import { IconButton } from "../ui/Button";
import { Empty } from "../ui/Empty";
import { Follow } from "../ui/Follow";
import { Popover } from "../ui/Popover";
import { Switch } from "../ui/Switch";
import { subjectOf, watchedBy } from "./watching";

export function EventsWindow({ item }: { item: Item }) {
  const [hidden, setHidden] = useState<Family[]>([]);
  const rows = useRun(useShallow(({ run }) => lastRows(run.rows, watchedBy(item), hidden)));
  const toggle = (family: Family) => (shown: boolean) =>
    setHidden(shown ? hidden.filter((each) => each !== family) : [...hidden, family]);
  const filter = (
    <Popover
      align="end"
      trigger={<IconButton small className="nodrag" label="Filter events" icon={ListFilter} />}
    >
      {() => (
        <div className="menu">
          {FAMILIES.map((family) => (
            <label key={family} className="item" data-family={family}>
              <span className="family" />
              <span className="grow">{family}</span>
              <Switch checked={!hidden.includes(family)} onCheckedChange={toggle(family)} />
            </label>
          ))}
        </div>
      )}
    </Popover>
  );
  const note = hidden.length ? `${subjectOf(item)} · filtered` : subjectOf(item);
  return (
    <Frame item={item} note={note} actions={filter}>
      {rows.length ? (
        <Follow className="pane nodrag nowheel">
          <ol className="log">
            {rows.map((row) => (
              <LogRow key={row.event.seq} row={row} />
            ))}
          </ol>
        </Follow>
      ) : (
        <Empty icon={List}>Model calls, tool calls and costs appear here.</Empty>
      )}
    </Frame>
  );
}

const LogRow = memo(function LogRow({ row: { event } }: { row: Row }) {
  const [open, setOpen] = useState(false);
  const { title, detail, figure, status } = summarise(event);
  return (
    <li data-family={familyOf(event)}>
      <button className="row" aria-expanded={open} onClick={() => setOpen(!open)}>
        <span className="family" />
        <span className="who clip">{event.node ? labelOf(event.node) : "Flow"}</span>
        <strong className="clip" data-status={status}>
          {title}
        </strong>
        <span className="grow clip detail">{detail?.slice(0, 120)}</span>
        <span className="figure">{figure}</span>
      </button>
      {open && <Values values={event} />}
    </li>
  );
});
