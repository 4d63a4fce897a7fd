import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { markdownKeymap, markdownLanguage } from "@codemirror/lang-markdown";
import { yaml } from "@codemirror/lang-yaml";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { Annotation, Compartment, EditorState } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { useEffect, useEffectEvent, useRef } from "react";
import type { EditorProps } from "./CodeEditor";

const fromOutside = Annotation.define<boolean>();
const fault = new Compartment();

const colours = HighlightStyle.define([
  { tag: [tags.heading, tags.strong], fontWeight: "650" },
  { tag: tags.emphasis, fontStyle: "italic" },
  { tag: [tags.link, tags.url, tags.propertyName], color: "var(--accent)" },
  { tag: [tags.monospace, tags.string], color: "var(--teal)" },
  { tag: [tags.comment, tags.processingInstruction, tags.punctuation], color: "var(--text-faint)" },
]);

const LANGUAGES = {
  markdown: [markdownLanguage, keymap.of(markdownKeymap)],
  yaml: [yaml(), lineNumbers()],
};

export default function CodeMirror(props: EditorProps) {
  const { value, faultyLine } = props;
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const changed = useEffectEvent((text: string) => props.onChange?.(text));

  const create = useEffectEvent((parent: HTMLElement) => {
    const extensions = [
      // Mod-Enter runs the flow.
      keymap.of([{ key: "Mod-Enter", run: () => true }]),
      LANGUAGES[props.language],
      history(),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      syntaxHighlighting(colours),
      placeholder(props.placeholder ?? ""),
      fault.of([]),
      EditorState.readOnly.of(!props.onChange),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": props.label }),
      EditorView.updateListener.of(({ docChanged, transactions, state }) => {
        const typed = docChanged && !transactions.some((each) => each.annotation(fromOutside));
        if (typed) changed(state.doc.toString());
      }),
    ];
    const editor = new EditorView({ parent, doc: value, extensions });
    if (props.autoFocus) editor.focus();
    return editor;
  });

  useEffect(() => {
    const editor = host.current && create(host.current);
    view.current = editor;
    return () => editor?.destroy();
  }, []);

  useEffect(() => {
    const editor = view.current;
    if (!editor) return;
    const changes = difference(editor.state.doc.toString(), editor.state.toText(value).toString());
    editor.dispatch({ changes, annotations: fromOutside.of(true) });
  }, [value]);

  useEffect(() => {
    const editor = view.current;
    if (!editor) return;
    const { doc } = editor.state;
    const marked = faultyLine ? [doc.line(Math.min(faultyLine, doc.lines)).from] : [];
    const marks = marked.map((at) => Decoration.line({ class: "faulty" }).range(at));
    editor.dispatch({
      effects: [
        fault.reconfigure(EditorView.decorations.of(Decoration.set(marks))),
        ...marked.map((at) => EditorView.scrollIntoView(at)),
      ],
    });
  }, [faultyLine]);

  return (
    <div ref={host} className={`code-editor ${props.language}-source`} onBlur={props.onBlur} />
  );
}

/** One change that spans no more than it must, so that the cursor and the scroll stay put. */
function difference(before: string, after: string) {
  const shortest = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shortest && before[head] === after[head]) head++;
  while (tail < shortest - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { from: head, to: before.length - tail, insert: after.slice(head, after.length - tail) };
}
