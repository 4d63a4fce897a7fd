import { ChevronRight, CopyPlus, MousePointerClick, StepForward, Trash2, X } from "lucide-react";
import type { ReactNode } from "react";
import { useBoard, useSelectedItem } from "../canvas/board";
import { useCatalogue } from "../flow/catalogue";
import { edit, setting } from "../flow/edits";
import { renameFlow } from "../flow/files";
import type { Item } from "../flow/items";
import { identityOf } from "../flow/renames";
import { useFlow } from "../flow/store";
import { Values } from "../chat/ToolCard";
import { useRunFrom } from "../run/fork";
import { button } from "../shell/commands";
import { Button, IconButton } from "../ui/Button";
import { Empty } from "../ui/Empty";
import { Labelled } from "../ui/Form";
import { plural } from "../ui/format";
import { Tile } from "../ui/NodeIcon";
import { Notice } from "../ui/Notice";
import { Tip } from "../ui/Tip";
import { complain } from "../ui/Toast";
import { Character } from "./Character";
import { Field } from "./Field";
import "./inspector.css";
import { FlowRun, NodeRun } from "./LastRun";
import { fieldsOf, type Schema, withoutNull } from "./schema";

export function Inspector() {
  const item = useSelectedItem();
  const chosen = useBoard(({ selected, selectedLinks }) => selected.length || selectedLinks.length);
  const path = useFlow((flow) => flow.path);
  const usable = useFlow(({ view, gone }) => !!view?.readable && !gone);
  return (
    <aside className="inspector" aria-label="Inspector" inert={!usable}>
      {item ? (
        <NodePanel key={identityOf(item.id)} item={item} />
      ) : chosen ? (
        <SelectionPanel />
      ) : (
        <FlowPanel key={path} />
      )}
    </aside>
  );
}

/** Put the cursor in the selected node's first long text, such as its prompt. */
export function focusMainField() {
  document.querySelector<HTMLElement>(".usual :is(.cm-content, textarea, input)")?.focus();
}

function Heading({ children }: { children: ReactNode }) {
  const nodes = useBoard(({ selected }) => selected.length > 0);
  return (
    <header className="row bar">
      {children}
      {nodes && <IconButton icon={CopyPlus} {...button("duplicate")} />}
      <IconButton icon={Trash2} {...button("remove")} />
    </header>
  );
}

function SelectionPanel() {
  const what = useBoard(({ selected, selectedLinks }) =>
    selected.length ? plural(selected.length, "node") : plural(selectedLinks.length, "wire"),
  );
  return (
    <>
      <Heading>
        <h2 className="grow">{what}</h2>
      </Heading>
      <Empty icon={MousePointerClick}>Select one node to see its settings.</Empty>
    </>
  );
}

const UNTITLED = /^untitled(-\d+)?\.yaml$/;

function FlowPanel() {
  const schema = useCatalogue((catalogue) => catalogue.flow_settings);
  const view = useFlow((flow) => flow.view);
  return (
    <>
      <header className="row bar">
        <Tile of={{ icon: "workflow", group: "" }} />
        <h2>Flow</h2>
        <span className="grow clip faint">{view?.flow}</span>
        {view && UNTITLED.test(view.flow) && view.name !== "Untitled" && (
          <Tip text="Name the file after the flow">
            <Button onClick={() => renameFlow(view.flow).catch(complain)}>Rename</Button>
          </Tip>
        )}
      </header>
      <div className="scroll">
        <Fields schema={schema} values={view?.settings ?? {}} />
        <Empty icon={MousePointerClick}>Select a node to see its settings.</Empty>
      </div>
      <FlowRun />
    </>
  );
}

function NodePanel({ item }: { item: Item }) {
  const { kind, settings } = item;
  const known = fieldsOf(kind?.settings).map(([name]) => name);
  const runFrom = useRunFrom(item.id);
  const strays = Object.keys(settings).filter((name) => !known.includes(name));
  return (
    <>
      <Heading>
        <Tile of={kind} />
        <h2 className="grow clip">{kind?.title ?? item.type}</h2>
        {runFrom && <IconButton label="Run from here" icon={StepForward} onClick={runFrom} />}
      </Heading>
      <div className="scroll">
        <section>
          {kind && <p className="faint">{kind.summary}</p>}
          {strays.map((name) => (
            <div key={name} className="row">
              <div className="grow">
                <Values values={{ [name]: settings[name] }} />
              </div>
              {kind && (
                <IconButton
                  small
                  label={`Remove ${name}`}
                  icon={X}
                  onClick={() => edit(setting(item.id, name, undefined))}
                />
              )}
            </div>
          ))}
        </section>
        <Fields item={item} schema={kind?.settings ?? {}} values={settings} />
      </div>
      <Problems item={item} />
      {item.role === "start" ? <FlowRun /> : <NodeRun id={item.id} />}
    </>
  );
}

/** They stand below the fields, which would otherwise jump as each one comes and goes. */
function Problems({ item: { errors, warnings } }: { item: Item }) {
  if (!errors.length && !warnings.length) return null;
  return (
    <div className="stack node-problems">
      {[...errors, ...warnings].map(({ message, remedy }, index) => (
        <Notice key={index} status={index < errors.length ? "failed" : "warning"} remedy={remedy}>
          {message}
        </Notice>
      ))}
    </div>
  );
}

const FIRST = ["name", "description"];

function Fields({
  item,
  schema,
  values,
}: {
  item?: Item;
  schema: Schema;
  values: Record<string, unknown>;
}) {
  const fields = fieldsOf(schema).filter(
    ([name]) => name !== "temperature" || item?.model?.accepts_temperature !== false,
  );
  const draw = (wanted: (name: string, field: Schema) => unknown) =>
    fields
      .filter(([name, field]) => wanted(name, field))
      .map(([name, field]) => (
        <Field
          key={name}
          item={item}
          name={name}
          schema={withoutNull(field)}
          value={values[name]}
        />
      ));
  const usual = draw((name, field) => !FIRST.includes(name) && !field["x-advanced"]);
  const changed = fields.filter(([name, field]) => field["x-advanced"] && name in values).length;
  return (
    <>
      {fields.length > 0 && <section>{draw((name) => FIRST.includes(name))}</section>}
      {usual.length > 0 && <section className="usual">{usual}</section>}
      {item?.takes_tools && <Character item={item} />}
      {item && (
        <details>
          <summary className="row">
            <ChevronRight className="twist" />
            Advanced
            {changed > 0 && <span className="chip">{changed} set</span>}
          </summary>
          <section>
            {draw((_, field) => field["x-advanced"])}
            <IdField key={item.id} id={item.id} />
          </section>
        </details>
      )}
    </>
  );
}

/** The id is the node's name in the file, in wires and in templates. */
function IdField({ id }: { id: string }) {
  async function rename(input: HTMLInputElement) {
    const next = input.value.trim();
    if (next === id || !(await edit({ op: "rename", node: id, id: next }))) input.value = id;
  }
  return (
    <Labelled label="Id in the file">
      <input
        className="input"
        defaultValue={id}
        spellCheck={false}
        onBlur={(event) => rename(event.target)}
        onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
      />
    </Labelled>
  );
}
