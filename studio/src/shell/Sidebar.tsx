import { Keyboard, Monitor, Moon, Settings, Sun } from "lucide-react";
import { useCatalogue } from "../flow/catalogue";
import { useFlow } from "../flow/store";
import logo from "../styles/logo.svg";
import { Button, IconButton } from "../ui/Button";
import { Menu } from "../ui/Menu";
import { button } from "./commands";
import { FlowList } from "./FlowList";
import { Palette } from "./Palette";
import { openDialog, usePanels } from "./panels";

const THEMES = [
  { theme: "system", label: "Follow the system", icon: Monitor },
  { theme: "light", label: "Light", icon: Sun },
  { theme: "dark", label: "Dark", icon: Moon },
] as const;

export function Sidebar() {
  const folder = useCatalogue((catalogue) => catalogue.folder);
  const open = useFlow(({ path }) => path !== null);
  const chosen = usePanels((panels) => THEMES.find(({ theme }) => theme === panels.theme));
  return (
    <aside className="sidebar">
      <header className="row bar">
        <img src={logo} alt="" width={22} height={22} />
        <strong>Plait</strong>
        <span className="clip faint" title={folder}>
          {folder.split(/[\\/]/).at(-1)}
        </span>
      </header>
      <FlowList />
      {open ? <Palette /> : <span className="grow" />}
      <footer className="row">
        <Button look="ghost" icon={Settings} onClick={() => openDialog("settings")}>
          Settings
        </Button>
        <span className="grow" />
        <Menu
          trigger={<IconButton label="Theme" icon={chosen?.icon} />}
          items={THEMES.map((each) => ({
            ...each,
            act: () => usePanels.setState({ theme: each.theme }),
          }))}
        />
        <IconButton icon={Keyboard} {...button("shortcuts")} />
      </footer>
    </aside>
  );
}
