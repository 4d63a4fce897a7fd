import { Plus, X } from "lucide-react";
import { Button, IconButton } from "../ui/Button";
import type { FieldProps } from "./Field";
import { Objection } from "./Objection";
import { CHOICE, KINDS, type ShapeField, toSchema } from "./shapes";
import { useStructure } from "./useStructure";

/** A JSON Schema, edited as a list of fields. */
export function Shape(props: FieldProps & { fields: ShapeField[] }) {
  const [fields, change, draft] = useStructure(props, props.fields, toSchema);
  return (
    <div className="stack" onBlur={draft.input.onBlur}>
      {fields.map((field, index) => {
        const set = (part: Partial<ShapeField>) =>
          change(fields.with(index, { ...field, ...part }));
        return (
          <div key={index} className="entry">
            <div className="row">
              <input
                className="input"
                aria-label={`Name of field ${index + 1}`}
                placeholder="Name"
                autoFocus={!field.name}
                spellCheck={false}
                value={field.name}
                onChange={({ target }) => set({ name: target.value })}
              />
              <select
                className="input"
                aria-label={`Type of field ${index + 1}`}
                value={field.kind}
                onChange={({ target }) => set({ kind: target.value })}
              >
                {Object.keys(KINDS).map((kind) => (
                  <option key={kind}>{kind}</option>
                ))}
              </select>
              <IconButton
                small
                label={`Remove field ${index + 1}`}
                icon={X}
                onClick={() => change(fields.toSpliced(index, 1))}
              />
            </div>
            {field.kind === CHOICE && (
              <input
                className="input"
                aria-label={`Choices of field ${index + 1}`}
                placeholder="Choices, with commas between"
                value={field.choices}
                onChange={({ target }) => set({ choices: target.value })}
              />
            )}
          </div>
        );
      })}
      <Objection draft={draft} />
      <Button
        icon={Plus}
        onClick={() => change([...fields, { name: "", kind: "Text", choices: "" }])}
      >
        Add field
      </Button>
    </div>
  );
}
