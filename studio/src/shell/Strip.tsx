import { PanelsLeftRight } from "lucide-react";
import { select } from "../canvas/board";
import { useDraftText } from "../flow/drafts";
import { useFlow } from "../flow/store";
import { IconButton } from "../ui/Button";
import { button } from "./commands";
import { LaneToggle } from "./LaneToggle";
import { Effects, Problems } from "./Problems";
import { RunButton } from "./RunButton";
import { RunStatus } from "./RunStatus";
import { Saved } from "./Saved";
import { Sparks } from "./Sparks";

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
      <Sparks />
      <Effects />
      <Problems />
      <LaneToggle />
      <RunButton />
    </header>
  );
}
