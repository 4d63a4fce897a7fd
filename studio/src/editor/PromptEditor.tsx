import { CircleHelp, Maximize2 } from "lucide-react";
import { useState } from "react";
import { IconButton } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Popover } from "../ui/Popover";
import { Tabs } from "../ui/Tabs";
import { CodeEditor } from "./CodeEditor";
import { Markdown } from "./Markdown";

const TABS = ["Write", "Preview"] as const;
const SYNTAX = ["## Heading", "**Bold**", "*Italic*", "- List", "1. Steps", "`Code`", "> Quote"];

interface Props {
  label: string;
  value: string;
  onChange: (text: string) => void;
  onBlur: () => void;
}

export function PromptEditor(props: Props) {
  const [full, setFull] = useState(false);
  return (
    <>
      <Sheet {...props} onExpand={() => setFull(true)} />
      {full && (
        <Dialog title={props.label} size="full" onClose={() => setFull(false)}>
          <Sheet {...props} />
        </Dialog>
      )}
    </>
  );
}

function Sheet({ onExpand, ...editor }: Props & { onExpand?: () => void }) {
  const [tab, setTab] = useState<(typeof TABS)[number]>("Write");
  return (
    <div className={onExpand ? "prompt input" : "prompt expanded"}>
      <div className="row prompt-bar">
        <Tabs names={TABS} value={tab} onChange={setTab} />
        <span className="grow" />
        <Popover align="end" trigger={<IconButton small label="Syntax" icon={CircleHelp} />}>
          {() => <Legend />}
        </Popover>
        {onExpand && <IconButton small label="Full screen" icon={Maximize2} onClick={onExpand} />}
      </div>
      <div className="prompt-page">
        {tab === "Write" ? (
          <CodeEditor
            language="markdown"
            placeholder="Say who it is and how it should work…"
            autoFocus={!onExpand}
            {...editor}
          />
        ) : (
          <Markdown text={editor.value || "*Nothing to preview.*"} />
        )}
      </div>
    </div>
  );
}

function Legend() {
  return (
    <div className="legend">
      {SYNTAX.map((sample) => (
        <div key={sample} className="row">
          <code>{sample}</code>
          <Markdown text={sample} />
        </div>
      ))}
      <p className="faint">The model gets the text exactly as typed.</p>
    </div>
  );
}
