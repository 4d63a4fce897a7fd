import { Cloud, Cpu, KeyRound, Plug, ShieldCheck } from "lucide-react";
import { useState } from "react";
import { openDialog } from "../shell/panels";
import { Dialog } from "../ui/Dialog";
import { Tabs } from "../ui/Tabs";
import { CredentialsPage } from "./CredentialsPage";
import { ModelsPage } from "./ModelsPage";
import { PermissionsPage } from "./PermissionsPage";
import { ProvidersPage } from "./ProvidersPage";
import { ServersPage } from "./ServersPage";
import "./settings.css";

const PAGES = {
  Models: ModelsPage,
  Providers: ProvidersPage,
  Credentials: CredentialsPage,
  "MCP servers": ServersPage,
  Permissions: PermissionsPage,
};
type Name = keyof typeof PAGES;

const ICONS = {
  Models: Cpu,
  Providers: Cloud,
  Credentials: KeyRound,
  "MCP servers": Plug,
  Permissions: ShieldCheck,
};

export function Settings() {
  const [name, setName] = useState<Name>("Models");
  const Page = PAGES[name];
  return (
    <Dialog title="Settings" size="wide" onClose={() => openDialog(null)}>
      <div className="settings">
        <Tabs
          vertical
          names={Object.keys(PAGES) as Name[]}
          icons={ICONS}
          value={name}
          onChange={setName}
        />
        <Page />
      </div>
    </Dialog>
  );
}
