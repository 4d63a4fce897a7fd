import { type ReactNode, useId, useState } from "react";
import { Badges } from "../canvas/Badges";
import { PromptEditor } from "../editor/PromptEditor";
import { useDraft } from "../flow/drafts";
import { edit, saveTyped, setting } from "../flow/edits";
import { type Item, same } from "../flow/items";
import { useFlow } from "../flow/store";
import { ModelField } from "../models/ModelField";
import { asText, titled } from "../ui/format";
import { Switch } from "../ui/Switch";
import { Tabs } from "../ui/Tabs";
import { Tip } from "../ui/Tip";
import { codecFor } from "./codecs";
import { Members } from "./Members";
import { Objection } from "./Objection";
import { entrySchema, type Schema } from "./schema";
import { Shape } from "./Shape";
import { toFields } from "./shapes";
import { Slots } from "./Slots";
import { Entries, Group } from "./Structures";

export interface FieldProps {
  /** Missing for one of the flow's own settings. */
  item?: Item;
  name: string;
  schema: Schema;
  value: unknown;
}

const LABELS: Record<string, string> = { prompt: "System prompt", nodes: "Members" };
const labelFor = (name: string) => LABELS[name] ?? titled(name);

/** One setting, edited in the way that its schema asks for. */
export function Field(props: FieldProps) {
  const { item, name, schema, value } = props;
  const id = useId();
  const set = (next: unknown) =>
    edit(setting(item?.id ?? null, name, next === schema.default ? undefined : next));
  const row = (control: ReactNode, inline = false) => (
    <Row {...props} id={id} inline={inline}>
      {control}
    </Row>
  );

  const editor = schema["x-editor"];
  if (item && editor === "tools") {
    return row(<Badges item={item} names={[...item.badges, ...item.tool_edges]} />);
  }
  if (item && editor === "members") return row(<Members box={item} />);
  if (editor === "model") {
    return row(<ModelField id={id} {...props} onChange={set} />);
  }
  if (editor === "flow") return row(<FlowChoice id={id} value={value} onChange={set} />);
  if (editor === "schema") return <SchemaField id={id} {...props} />;
  if (schema.type === "boolean") {
    return row(
      <Switch id={id} checked={!!(value ?? schema.default)} onCheckedChange={set} />,
      true,
    );
  }
  if (schema.enum) {
    const options = schema.enum.map(asText);
    const chosen = (text: string) => set(schema.enum?.[options.indexOf(text)]);
    return row(
      <Select
        id={id}
        options={options}
        value={value ?? schema.default}
        onChange={chosen}
        unset={schema.default == null}
      />,
      true,
    );
  }
  if (entrySchema(schema)) return row(<Entries {...props} />);
  if (schema.properties) return <Group {...props} />;
  return <TypedField id={id} {...props} />;
}

interface ControlProps extends FieldProps {
  id: string;
  /** Shown across from the label. */
  aside?: ReactNode;
}

function Row(props: ControlProps & { inline?: boolean; children: ReactNode }) {
  const label = (
    <label className="field-name" htmlFor={props.id}>
      {labelFor(props.name)}
    </label>
  );
  const help = props.schema.description;
  const heading = help ? (
    <Tip side="left" text={help}>
      {label}
    </Tip>
  ) : (
    label
  );
  return (
    <div className={props.inline ? "field inline" : "field"}>
      {props.aside ? (
        <div className="row across">
          {heading}
          {props.aside}
        </div>
      ) : (
        heading
      )}
      {props.children}
    </div>
  );
}

const FORMS = ["Fields", "JSON"] as const;

/** A schema that is more than a list of fields is edited as JSON. */
function SchemaField(props: ControlProps) {
  const fields = toFields(props.value as Schema | undefined);
  const [form, setForm] = useState<(typeof FORMS)[number]>(fields ? "Fields" : "JSON");
  const tabs = fields && <Tabs names={FORMS} value={form} onChange={setForm} />;
  if (!fields || form === "JSON") return <TypedField {...props} aside={tabs || <span />} />;
  return (
    <Row {...props} aside={tabs}>
      <Shape {...props} fields={fields} />
    </Row>
  );
}

function TypedField(props: ControlProps) {
  const { id, item, name, schema, value } = props;
  const { control, show, read } = codecFor(schema);
  const owner = item?.id ?? null;
  const draft = useDraft({
    owner,
    field: name,
    saved: value == null ? "" : show(value),
    save: async (text, gesture) =>
      saveTyped(setting(owner, name, text === "" ? undefined : read(text)), gesture),
    meansTheSame: (text) => same(read(text), value),
  });
  const fallback = schema.default == null ? "" : show(schema.default);
  const hint = control === "number" ? "Not set" : control === "line" ? "" : schema.description;
  const attributes = {
    ...draft.input,
    id,
    className: control === "code" ? "input code" : "input",
    placeholder: name === "name" ? (item?.label ?? schema.description) : fallback || hint,
    spellCheck: control === "multiline",
    "aria-invalid": !!draft.objection,
    onChange: (event: { target: { value: string } }) => draft.input.onChange(event.target.value),
  };
  return (
    <>
      <Row {...props} inline={control === "number"}>
        {control === "markdown" ? (
          <PromptEditor label={labelFor(name)} {...draft.input} />
        ) : control === "multiline" || control === "code" ? (
          <textarea {...attributes} />
        ) : (
          <input
            autoComplete="off"
            inputMode={control === "number" ? "decimal" : "text"}
            {...attributes}
          />
        )}
      </Row>
      {control === "line" && name !== "name" && <p className="faint help">{schema.description}</p>}
      {item && schema["x-editor"] === "template" && (
        <Slots item={item} field={id} onChange={draft.input.onChange} />
      )}
      <Objection draft={draft} />
    </>
  );
}

interface SelectProps {
  id: string;
  value: unknown;
  onChange: (text: string) => void;
}

function Select({
  id,
  value,
  onChange,
  options,
  unset,
}: SelectProps & { options: string[]; unset: boolean }) {
  const current = asText(value ?? "");
  return (
    <select
      id={id}
      className="input"
      value={current}
      onChange={(event) => onChange(event.target.value)}
    >
      {[...new Set([...(unset ? [""] : []), ...options, current])].map((option) => (
        <option key={option} value={option}>
          {option || "Not set"}
        </option>
      ))}
    </select>
  );
}

/** The folder's other flows, by their paths from this one. */
function FlowChoice(props: SelectProps) {
  const path = useFlow((flow) => flow.path) ?? "";
  const folder = path.slice(0, path.lastIndexOf("/") + 1);
  const up = "../".repeat(path.split("/").length - 1);
  const options = (useFlow((flow) => flow.flows) ?? [])
    .filter(({ flow }) => flow !== path)
    .map(({ flow }) => (flow.startsWith(folder) ? flow.slice(folder.length) : up + flow));
  return <Select {...props} options={options} unset={false} />;
}
