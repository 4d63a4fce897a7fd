import { Plus, X } from "lucide-react";
import { useDraft } from "../flow/drafts";
import { saveTyped, setting } from "../flow/edits";
import { Button, IconButton } from "../ui/Button";
import { asText, titled } from "../ui/format";
import { codecFor } from "./codecs";
import type { FieldProps } from "./Field";
import { Objection } from "./Objection";
import { entrySchema, fieldsOf, withoutNull } from "./schema";

type Entry = [name: string, values: Record<string, unknown> | null];

/** A mapping of names to small objects, such as a router's routes. It is saved as a whole. */
export function Entries({ item, name, schema, value }: FieldProps) {
  const owner = item?.id ?? null;
  const noun = entrySchema(schema)?.title?.toLowerCase() ?? "entry";
  const fields = fieldsOf(entrySchema(schema));
  const draft = useDraft({
    owner,
    field: name,
    saved: JSON.stringify(Object.entries(value ?? {})),
    async save(text, gesture) {
      const entries: Entry[] = JSON.parse(text);
      const names = new Set(entries.map(([key]) => key).filter(Boolean));
      if (names.size < entries.length) throw new Error(`Each ${noun} needs a name of its own.`);
      const read = (values: Entry[1]) =>
        Object.entries(values ?? {}).map(([key, typed]) => {
          const field = withoutNull(entrySchema(schema)?.properties?.[key] ?? {});
          return [key, typeof typed === "string" ? codecFor(field).read(typed) : typed];
        });
      const mapping = entries.map(([key, values]) => [key, Object.fromEntries(read(values))]);
      return saveTyped(setting(owner, name, Object.fromEntries(mapping)), gesture);
    },
  });
  const entries: Entry[] = JSON.parse(draft.input.value);
  const change = (next: Entry[]) => draft.input.onChange(JSON.stringify(next));
  return (
    <div className="stack" onBlur={draft.input.onBlur}>
      {entries.map(([key, values], index) => (
        <div key={index} className="entry">
          <div className="row">
            <input
              className="input"
              aria-label={`Name of ${noun} ${index + 1}`}
              value={key}
              onChange={(event) => change(entries.with(index, [event.target.value, values]))}
            />
            <IconButton
              small
              label={`Remove ${key}`}
              icon={X}
              onClick={() => change(entries.toSpliced(index, 1))}
            />
          </div>
          {fields.map(([field, { description }]) => (
            <label key={field} className="field inline" title={description}>
              <span className="field-name">{titled(field)}</span>
              <input
                className="input"
                value={asText(values?.[field] ?? "")}
                onChange={({ target }) =>
                  change(
                    entries.with(index, [key, { ...values, [field]: target.value || undefined }]),
                  )
                }
              />
            </label>
          ))}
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
