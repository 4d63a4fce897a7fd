import type { Item } from "../flow/items";
import { useFlow } from "../flow/store";
import { Tip } from "../ui/Tip";
import { fieldsOf, type Schema } from "./schema";

const schemaIn = (item?: Item) =>
  fieldsOf(item?.kind?.settings)
    .filter(([, field]) => field["x-editor"] === "schema")
    .map(([name]) => item?.settings[name] as Schema | undefined)[0];

interface Props {
  item: Item;
  /** The id of the text field that they go into. */
  field: string;
  onChange: (text: string) => void;
}

/** What a template can be filled with, by the names on the canvas. A click inserts one. */
export function Slots({ item, field, onChange }: Props) {
  const items = useFlow((flow) => flow.items);
  const slots = new Map([["input", "Incoming text"]]);
  for (const { node } of item.sources) {
    const source = items.get(node);
    slots.set(node, source?.label ?? node);
    for (const [name] of fieldsOf(schemaIn(source) ?? {})) {
      slots.set(`${node}.${name}`, `${source?.label} › ${name}`);
    }
  }
  function insert(slot: string) {
    const input = document.getElementById(field) as HTMLTextAreaElement;
    const place = document.activeElement === input ? input.selectionStart : input.value.length;
    input.focus();
    input.setRangeText(`{{${slot}}}`, place, Math.max(place, input.selectionEnd), "end");
    onChange(input.value);
  }
  return (
    <div className="badges" role="group" aria-label="Insert">
      {[...slots].map(([slot, label]) => (
        <Tip key={slot} text={`Insert {{${slot}}}`}>
          <button
            className="badge add"
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => insert(slot)}
          >
            <span className="clip">{label}</span>
          </button>
        </Tip>
      ))}
    </div>
  );
}
