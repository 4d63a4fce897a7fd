import { lazy, Suspense } from "react";
import "./editor.css";

export interface EditorProps {
  label: string;
  language: "markdown" | "yaml";
  value: string;
  placeholder?: string;
  autoFocus?: boolean;
  /** Leave it out for text that can only be read. */
  onChange?: (text: string) => void;
  onBlur?: () => void;
  faultyLine?: number | null;
}

const CodeMirror = lazy(() => import("./CodeMirror"));

export function CodeEditor(props: EditorProps) {
  return (
    <Suspense fallback={<pre className="code-editor loading">{props.value}</pre>}>
      <CodeMirror {...props} />
    </Suspense>
  );
}
