/** The part of JSON Schema that the catalogue uses to describe settings. */

export interface Schema {
  type?: string;
  title?: string;
  description?: string;
  default?: unknown;
  enum?: unknown[];
  anyOf?: Schema[];
  minimum?: number;
  maximum?: number;
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
  "x-editor"?: string;
  "x-advanced"?: boolean;
}

export const fieldsOf = (schema: Schema = {}) => Object.entries(schema.properties ?? {});

/** "A number or null" is edited as a number that may be left empty. */
export function withoutNull(schema: Schema): Schema {
  const [only, ...others] = schema.anyOf?.filter(({ type }) => type !== "null") ?? [];
  return only && !others.length ? { ...only, ...schema } : schema;
}

/** The schema of each entry, for a mapping of names to objects such as a router's routes. */
export const entrySchema = ({ additionalProperties: entry }: Schema) =>
  typeof entry === "object" && entry.properties ? entry : undefined;
