/** The page behind a chat link, which `plait serve` gives to visitors. */

import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import "../styles/tokens.css";
import "../styles/base.css";
import "../ui/controls.css";
import "../ui/overlays.css";

import { createRoot } from "react-dom/client";
import { Page } from "./Page";
import { open } from "./visit";

addEventListener("hashchange", () => location.reload());
void open();
createRoot(document.getElementById("root") as HTMLElement).render(<Page />);
