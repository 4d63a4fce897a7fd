import { Check, CircleAlert, CloudOff, LoaderCircle, PanelsLeftRight } from "lucide-react";
import { useConnection } from "../api/live";
import { select } from "../canvas/board";
import { useDrafts, useDraftText } from "../flow/drafts";
import { useFlow } from "../flow/store";
import { IconButton } from "../ui/Button";
import { button } from "./commands";
import { Effects, Problems } from "./Problems";
import { RunButton } from "./RunButton";
import { RunStatus } from "./RunStatus";

export function Strip() {
  const name = useFlow(({ view, path }) => view?.name ?? path);
  const typed = useDraftText(null, "name");
  return (
    <header className="row bar strip">
      <IconButton icon={PanelsLeftRight} {...button("sides")} />
      <h1 className="clip" onClick={() => select([])}>
        {typed || name}
      </h1>
      <Saved />
      <div className="row grow run-status" role="status">
        <RunStatus />
      </div>
      <Effects />
      <Problems />
      <RunButton />
    </header>
  );
}

const STATES = {
  Saved: { icon: Check, status: undefined },
  Saving: { icon: LoaderCircle, status: undefined },
  "Not saved": { icon: CircleAlert, status: "warning" },
  Offline: { icon: CloudOff, status: "warning" },
};

function Saved() {
  const online = useConnection() === "open";
  const sending = useFlow(({ saving }) => saving > 0);
  const typing = useDrafts((drafts) => Object.values(drafts).some(Boolean));
  const stuck = useDrafts((drafts) => Object.values(drafts).some((draft) => draft?.objection));
  const state = !online ? "Offline" : stuck ? "Not saved" : sending || typing ? "Saving" : "Saved";
  const { icon: Icon, status } = STATES[state];
  return (
    <span className="row faint saved" data-status={status}>
      <Icon className={state === "Saving" ? "spin" : undefined} />
      {state}
    </span>
  );
}
