import {
  ChevronDown,
  ChevronUp,
  FileCode,
  History,
  MessagesSquare,
  SquareTerminal,
} from "lucide-react";
import type { PointerEvent } from "react";
import { button } from "../shell/commands";
import { DRAWER_TABS, openDrawer, usePanels } from "../shell/panels";
import { IconButton } from "../ui/Button";
import { Tabs } from "../ui/Tabs";
import { ChatTab } from "./ChatTab";
import { ConsoleTab } from "./ConsoleTab";
import "./drawer.css";
import { RunsTab } from "./RunsTab";
import { YamlTab } from "./YamlTab";

const ICONS = { Chat: MessagesSquare, Runs: History, Console: SquareTerminal, YAML: FileCode };
const CONTENTS = { Chat: ChatTab, Runs: RunsTab, Console: ConsoleTab, YAML: YamlTab };
const LOWEST = 160;

function resize(event: PointerEvent) {
  if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
  usePanels.setState({ drawerHeight: Math.max(LOWEST, innerHeight - event.clientY) });
}

export function Drawer() {
  const tab = usePanels((panels) => panels.drawer);
  const height = usePanels((panels) => panels.drawerHeight);
  const Contents = tab && CONTENTS[tab];
  return (
    <section className="drawer" aria-label="Drawer" style={tab ? { height } : undefined}>
      {tab && (
        <div
          className="grip"
          onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
          onPointerMove={resize}
        />
      )}
      <header className="row">
        <Tabs names={DRAWER_TABS} icons={ICONS} value={tab} onChange={openDrawer} />
        <span className="grow" />
        <IconButton icon={tab ? ChevronDown : ChevronUp} {...button("drawer")} />
      </header>
      {Contents && <Contents />}
    </section>
  );
}
