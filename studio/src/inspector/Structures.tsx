/** Settings that hold objects. Each is typed into piece by piece, and saved as a whole. */

import { Minus, Plus, X } from "lucide-react";
import { Button, IconButton } from "../ui/Button";
import { asText, titled, words } from "../ui/format";
import { codecFor } from "./codecs";
import type { FieldProps } from "./Field";
import { Objection } from "./Objection";
import { entrySchema, fieldsOf, type Schema, withoutNull } from "./schema";
import { useStructure } from "./useStructure";

type Values = Record<string, unknown> | null;
type Entry = [name: string, values: Values];

const read = (schema: Schema | undefined, values: Values) =>
  Object.fromEntries(
    Object.entries(values ?? {})
      .filter(([, typed]) => typed !== "")
      .map(([key, typed]) => {
        const codec = codecFor(withoutNull(schema?.properties?.[key] ?? {}));
        return [key, typeof typed === "string" ? codec.read(typed) : typed];
      }),
  );

function Parts(props: { schema?: Schema; values: Values; onChange: (values: Values) => void }) {
  const { schema, values, onChange } = props;
  return fieldsOf(schema).map(([name, field]) => {
    const long = field["x-editor"] === "multiline";
    const Control = long ? "textarea" : "input";
    return (
      <label key={name} className={long ? "field" : "field inline"} title={field.description}>
        <span className="field-name">{titled(name)}</span>
        <Control
          className="input"
          placeholder={long ? field.description : undefined}
          value={asText(values?.[name] ?? "")}
          onChange={({ target }) => onChange({ ...values, [name]: target.value || undefined })}
        />
      </label>
    );
  });
}

/** Of an entry's optional parts, those in use: each a choice of part, beside its value. */
function ChosenParts(props: {
  schema?: Schema;
  values: Values;
  onChange: (values: Values) => void;
}) {
  const parts = fieldsOf(props.schema);
  const given = Object.entries(props.values ?? {});
  const rows: [string, unknown][] = given.length ? given : [[parts[0]?.[0] ?? "", ""]];
  const spare = parts.findLast(([name]) => !rows.some(([used]) => used === name))?.[0];
  const set = (next: typeof rows) => props.onChange(Object.fromEntries(next));
  return rows.map(([name, value], index) => (
    <div key={index} className="row part" title={props.schema?.properties?.[name]?.description}>
      <select
        className="input"
        aria-label={`Part ${index + 1}`}
        value={name}
        onChange={({ target }) => set(rows.with(index, [target.value, value]))}
      >
        {[...new Set([...parts.map(([part]) => part), name])].map((part) => (
          <option
            key={part}
            value={part}
            disabled={part !== name && given.some(([used]) => used === part)}
          >
            {titled(part)}
          </option>
        ))}
      </select>
      <input
        className="input"
        aria-label={titled(name)}
        value={asText(value ?? "")}
        onChange={({ target }) => set(rows.with(index, [name, target.value]))}
      />
      {index > 0 ? (
        <IconButton
          small
          label={`Remove ${words(name)}`}
          icon={Minus}
          onClick={() => set(rows.toSpliced(index, 1))}
        />
      ) : (
        <IconButton
          small
          label="Add a part"
          icon={Plus}
          disabled={!spare}
          onClick={() => set([...rows, [spare ?? "", ""]])}
        />
      )}
    </div>
  ));
}

/** One optional object, such as an agent's character. */
export function Group(props: FieldProps) {
  const { name, schema, value } = props;
  const [values, change, draft] = useStructure(props, (value ?? null) as Values, (typed) =>
    typed ? read(schema, typed) : undefined,
  );
  return (
    <>
      <div className="field inline">
        <span className="field-name" title={schema.description}>
          {titled(name)}
        </span>
        <IconButton
          small
          label={`${values ? "Remove" : "Add"} ${words(name)}`}
          icon={values ? X : Plus}
          onClick={() => change(values ? null : {})}
        />
      </div>
      {values && (
        <div className="entry" onBlur={draft.input.onBlur}>
          <Parts schema={schema} values={values} onChange={change} />
        </div>
      )}
      <Objection draft={draft} />
    </>
  );
}

/** A mapping of names to objects, such as a router's routes. */
export function Entries(props: FieldProps) {
  const schema = entrySchema(props.schema);
  const noun = schema?.title?.toLowerCase() ?? "entry";
  const saved = Object.entries(props.value ?? {}) as Entry[];
  const [entries, change, draft] = useStructure(props, saved, (typed) => {
    const names = new Set(typed.map(([name]) => name).filter(Boolean));
    if (names.size < typed.length) throw new Error(`Each ${noun} needs a name of its own.`);
    return Object.fromEntries(typed.map(([name, values]) => [name, read(schema, values)]));
  });
  return (
    <div className="stack" onBlur={draft.input.onBlur}>
      {entries.map(([name, values], index) => (
        <div key={index} className="entry">
          <div className="row">
            <input
              className="input"
              aria-label={`Name of ${noun} ${index + 1}`}
              autoFocus={index >= saved.length}
              spellCheck={false}
              value={name}
              onFocus={({ target }) => index >= saved.length && target.select()}
              onChange={({ target }) => change(entries.with(index, [target.value, values]))}
            />
            <IconButton
              small
              label={`Remove ${name}`}
              icon={X}
              onClick={() => change(entries.toSpliced(index, 1))}
            />
          </div>
          <ChosenParts
            schema={schema}
            values={values}
            onChange={(next) => change(entries.with(index, [name, next]))}
          />
        </div>
      ))}
      <Objection draft={draft} />
      <Button
        icon={Plus}
        onClick={() => change([...entries, [`${noun}_${entries.length + 1}`, {}]])}
      >
        Add {noun}
      </Button>
    </div>
  );
}
