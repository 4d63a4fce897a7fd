import { FileQuestion, FileWarning, LayoutGrid } from "lucide-react";
import { useEffect } from "react";
import { Canvas } from "../canvas/Canvas";
import { openFlow } from "../flow/files";
import { useFlow } from "../flow/store";
import { Button } from "../ui/Button";
import { Empty } from "../ui/Empty";
import { Notice } from "../ui/Notice";
import { Keys } from "../ui/Tip";
import { openDrawer } from "./panels";

/** The canvas, or the reason that it cannot be used. */
export function Stage() {
  const path = useFlow((flow) => flow.path);
  const gone = useFlow((flow) => flow.gone);
  const unreadable = useFlow(({ view }) => view?.readable === false);
  const loaded = useFlow(({ view }) => view !== null);
  const bare = useFlow(({ items }) => items.size < 2);
  return (
    <div className="stage">
      <div inert={gone || unreadable}>{loaded && <Canvas key={path} />}</div>
      {gone ? <Gone path={path} /> : unreadable ? <Unreadable /> : loaded && bare && <FirstStep />}
    </div>
  );
}

function FirstStep() {
  return (
    <p className="row faint first-step">
      Drag a node in from the palette, pull a wire out of a port, or press <Keys keys="/" />
    </p>
  );
}

function Gone({ path }: { path: string | null }) {
  return (
    <div className="veil">
      <div className="floating stack">
        <Empty icon={FileQuestion} title={`${path} is not there`}>
          It was moved or deleted. If it comes back, it opens again.
        </Empty>
        <Button icon={LayoutGrid} onClick={() => openFlow(null)}>
          Start a flow
        </Button>
      </div>
    </div>
  );
}

function Unreadable() {
  const view = useFlow((flow) => flow.view);
  useEffect(() => void openDrawer("YAML"), []);
  return (
    <div className="veil">
      <div className="floating stack" role="alert">
        <Empty icon={FileWarning} title={`${view?.flow} cannot be read`}>
          The canvas leaves it alone until it is mended, below or in your editor.
        </Empty>
        {view?.errors.map(({ message, remedy, line }, index) => (
          <Notice key={index} status="failed" remedy={remedy}>
            {line && `Line ${line}: `}
            {message}
          </Notice>
        ))}
      </div>
    </div>
  );
}
