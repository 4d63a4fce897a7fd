import { CodeEditor } from "../editor/CodeEditor";
import { useDraft } from "../flow/drafts";
import { saveText } from "../flow/edits";
import { useFlow } from "../flow/store";
import { Objection } from "../inspector/Objection";

export function YamlTab() {
  const view = useFlow((flow) => flow.view);
  const saved = view?.text ?? "";
  const draft = useDraft({ owner: null, field: "(file)", saved, save: saveText, pauseMs: 800 });
  if (!view) return null;
  const faultyLine = view.errors.find(({ file }) => !file)?.line;
  return (
    <div className="yaml-tab">
      <Objection draft={draft} />
      <CodeEditor
        key={view.flow}
        label="YAML"
        language="yaml"
        faultyLine={faultyLine}
        {...draft.input}
      />
    </div>
  );
}
