import type { XYPosition } from "@xyflow/react";
import { create } from "zustand";
import { useRunFrom } from "../run/fork";
import { button } from "../shell/commands";
import { PopoverAt } from "../ui/Popover";
import { Keys } from "../ui/Tip";
import { select, useBoard, useSelectedItem } from "./board";

const useMenuAt = create<XYPosition | null>(() => null);
const close = () => useMenuAt.setState(null, true);

export function openNodeMenu(id: string, at: XYPosition) {
  if (!useBoard.getState().selected.includes(id)) select([id]);
  useMenuAt.setState(at, true);
}

export function NodeMenu() {
  const at = useMenuAt();
  const runFrom = useRunFrom(useSelectedItem()?.id);
  if (!at) return null;
  return (
    <PopoverAt at={at} onClose={close}>
      <div className="menu" onClick={close}>
        <button className="item" disabled={!runFrom} onClick={runFrom}>
          Run from here
        </button>
        {(["duplicate", "copy", "cut", "remove"] as const).map(button).map((command) => (
          <button key={command.label} className="item" onClick={command.onClick}>
            <span className="grow">{command.label}</span>
            <Keys keys={command.keys ?? ""} />
          </button>
        ))}
      </div>
    </PopoverAt>
  );
}
