import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import "./styles/tokens.css";
import "./styles/base.css";
import "./ui/controls.css";
import "./ui/overlays.css";

import { createRoot } from "react-dom/client";
import { App } from "./shell/App";
import { boot } from "./shell/boot";
import { listenForKeys } from "./shell/commands";

void boot();
listenForKeys();
createRoot(document.getElementById("root") as HTMLElement).render(<App />);
