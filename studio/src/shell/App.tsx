import { CloudOff } from "lucide-react";
import { Tooltip } from "radix-ui";
import { useLayoutEffect } from "react";
import { useConnection } from "../api/live";
import { Drawer } from "../drawer/Drawer";
import { useFlow } from "../flow/store";
import { Inspector } from "../inspector/Inspector";
import { Settings } from "../settings/Settings";
import { Toast } from "../ui/Toast";
import { Boundary } from "./Boundary";
import { Gallery } from "./Gallery";
import { usePanels } from "./panels";
import "./shell.css";
import { Shortcuts } from "./Shortcuts";
import { Sidebar } from "./Sidebar";
import { Stage } from "./Stage";
import { Strip } from "./Strip";

export function App() {
  const theme = usePanels((panels) => panels.theme);
  const sides = usePanels((panels) => panels.sides);
  const dialog = usePanels((panels) => panels.dialog);
  const open = useFlow(({ path }) => path !== null);
  const ready = useFlow(({ flows }) => flows !== null);
  useLayoutEffect(() => void (document.documentElement.dataset.theme = theme), [theme]);
  return (
    <Tooltip.Provider delayDuration={350} disableHoverableContent>
      <Title />
      <Offline />
      <div className="app">
        {(sides || !open) && <Sidebar />}
        {open ? (
          <main className="centre">
            <Strip />
            <Boundary>
              <Stage />
            </Boundary>
            <Boundary>
              <Drawer />
            </Boundary>
          </main>
        ) : (
          ready && <Gallery />
        )}
        {sides && open && (
          <Boundary>
            <Inspector />
          </Boundary>
        )}
      </div>
      {dialog === "settings" && <Settings />}
      {dialog === "shortcuts" && <Shortcuts />}
      <Toast />
    </Tooltip.Provider>
  );
}

function Title() {
  const name = useFlow(({ view }) => view?.name);
  useLayoutEffect(() => void (document.title = name ? `${name} · Plait` : "Plait"), [name]);
  return null;
}

const OFFLINE = {
  lost: "The connection is lost. Your changes wait here and are saved when it is back.",
  locked:
    "This page’s token is missing or out of date. Open the address that plait studio printed.",
};

function Offline() {
  const connection = useConnection();
  if (connection === "open") return null;
  return (
    <p className="row offline" role="alert">
      <CloudOff />
      {OFFLINE[connection]}
    </p>
  );
}
