import { Panel, useViewportStore } from "@xyflow/react";
import { Map, Maximize, Minus, Plus, Redo2, Undo2, WandSparkles } from "lucide-react";
import { TAB, useFlow } from "../flow/store";
import { button } from "../shell/commands";
import { useMinimap } from "../shell/panels";
import { IconButton } from "../ui/Button";
import { actualSize } from "./camera";

export function Toolbar() {
  const undoing = useFlow(({ view }) => view?.undoing);
  const minimap = useMinimap();
  return (
    <Panel position="bottom-left" className="toolbar">
      <IconButton icon={Undo2} {...button("undo")} disabled={!undoing?.can_undo.includes(TAB)} />
      <IconButton icon={Redo2} {...button("redo")} disabled={!undoing?.can_redo.includes(TAB)} />
      <hr />
      <IconButton icon={Minus} {...button("zoomOut")} />
      <Zoom />
      <IconButton icon={Plus} {...button("zoomIn")} />
      <hr />
      <IconButton icon={Maximize} {...button("fit")} />
      <IconButton icon={WandSparkles} {...button("tidy")} />
      <IconButton icon={Map} {...button("minimap")} aria-pressed={minimap} />
    </Panel>
  );
}

function Zoom() {
  const percent = useViewportStore(({ transform }) => Math.round(transform[2] * 100));
  return (
    <button className="figure zoom" aria-label="Actual size" onClick={actualSize}>
      {percent}%
    </button>
  );
}
