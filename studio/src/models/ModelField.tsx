import { ChevronsUpDown, Cpu, X } from "lucide-react";
import type { FieldProps } from "../inspector/Field";
import { asText } from "../ui/format";
import { Popover } from "../ui/Popover";
import { ModelPicker } from "./ModelPicker";

interface Props extends FieldProps {
  id: string;
  onChange: (value: unknown) => void;
}

/** One model, or a list of them. */
export function ModelField({ id, item, schema, value, onChange }: Props) {
  const list = schema.type === "array" && (Array.isArray(value) ? value.map(asText) : []);
  const setList = (names: string[]) => onChange(names.length ? [...new Set(names)] : undefined);
  const chosen = list || value == null ? undefined : asText(value);
  const trigger = (
    <button id={id} className="input">
      <Cpu />
      <span className={list ? "grow faint" : "grow clip"}>
        {list ? "Add a model" : (chosen ?? item?.model?.name)}
      </span>
      {!list && !chosen && <span className="chip">Default</span>}
      <ChevronsUpDown />
    </button>
  );
  return (
    <>
      {list && list.length > 0 && (
        <div className="badges">
          {list.map((name) => (
            <button
              key={name}
              className="chip"
              aria-label={`Remove ${name}`}
              onClick={() => setList(list.filter((each) => each !== name))}
            >
              {name}
              <X />
            </button>
          ))}
        </div>
      )}
      <Popover align="end" trigger={trigger}>
        {(close) => (
          <ModelPicker
            chosen={chosen}
            offersDefault={!list}
            onPick={(name) => {
              close();
              if (list && name) setList([...list, name]);
              else onChange(name);
            }}
          />
        )}
      </Popover>
    </>
  );
}
