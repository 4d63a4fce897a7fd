import { useState } from "react";
import { useDraft } from "../flow/drafts";
import { saveTyped, setting } from "../flow/edits";
import { same } from "../flow/items";
import type { FieldProps } from "./Field";

/** A setting that is typed into piece by piece, and saved as a whole. */
export function useStructure<Form>(
  { item, name, value }: FieldProps,
  saved: Form,
  toValue: (typed: Form) => unknown,
) {
  const owner = item?.id ?? null;
  // A row that is half filled in is not in the file, and stays on show until the setting changes.
  const [typed, setTyped] = useState<{ form: Form; value: unknown }>();
  const draft = useDraft({
    owner,
    field: `${name} (form)`,
    saved: JSON.stringify(typed && same(typed.value, value) ? typed.form : saved),
    async save(text, gesture) {
      const form: Form = JSON.parse(text);
      const value = toValue(form);
      setTyped({ form, value });
      return saveTyped(setting(owner, name, value), gesture);
    },
  });
  const change = (next: Form) => draft.input.onChange(JSON.stringify(next));
  return [JSON.parse(draft.input.value) as Form, change, draft] as const;
}
