/** The commonest JSON Schema, an object whose fields are all required, as a list of those. */

import { same } from "../flow/items";
import { commaSeparated } from "./codecs";
import type { Schema } from "./schema";

export const CHOICE = "One of";

export const KINDS: Record<string, Schema> = {
  Text: { type: "string" },
  Number: { type: "number" },
  Integer: { type: "integer" },
  "Yes or no": { type: "boolean" },
  [CHOICE]: { type: "string" },
  "Text list": { type: "array", items: { type: "string" } },
};

export interface ShapeField {
  name: string;
  kind: string;
  /** With commas between them. */
  choices: string;
}

export function toSchema(fields: ShapeField[]): Schema | undefined {
  const named = fields.filter(({ name }) => name.trim());
  const properties = named.map(({ name, kind, choices }) => {
    const allowed = kind === CHOICE ? commaSeparated(choices) : [];
    return [name.trim(), { ...KINDS[kind], ...(allowed.length && { enum: allowed }) }] as const;
  });
  const required = properties.map(([name]) => name);
  if (new Set(required).size < required.length) throw new Error("Two fields have the same name.");
  if (!required.length) return undefined;
  return { type: "object", properties: Object.fromEntries(properties), required };
}

/** Undefined if the schema says anything that a list of fields would lose. */
export function toFields(schema: Schema | null | undefined): ShapeField[] | undefined {
  const fields = Object.entries(schema?.properties ?? {}).map(([name, field]): ShapeField => {
    if (Array.isArray(field?.enum)) return { name, kind: CHOICE, choices: field.enum.join(", ") };
    return { name, kind: Object.keys(KINDS).find((k) => same(KINDS[k], field)) ?? "", choices: "" };
  });
  const isPlain = fields.every(({ name, kind }) => kind && name === name.trim());
  return isPlain && same(toSchema(fields), schema ?? undefined) ? fields : undefined;
}
