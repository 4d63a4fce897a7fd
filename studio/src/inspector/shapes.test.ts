import { expect, test } from "vitest";
import { toFields, toSchema } from "./shapes";

const object = (properties: object, required = Object.keys(properties)) =>
  ({ type: "object", properties, required }) as Parameters<typeof toFields>[0];

test("a list of fields comes back from its schema", () => {
  const fields = [
    { name: "kind", kind: "One of", choices: "bug, billing" },
    { name: "tags", kind: "Text list", choices: "" },
  ];
  expect(toFields(toSchema(fields))).toEqual(fields);
  expect(toFields(undefined)).toEqual([]);
});

test.each([
  object({ a: { type: "string", description: "Lost otherwise." } }),
  object({ a: { type: "string" } }, []),
  object({ a: { type: "string", enum: ["one, two"] } }),
  object({ a: { enum: [1, 2] } }),
  object({ a: true, " a": null }),
  { type: "array" },
])("a schema that says more stays JSON: %j", (schema) => {
  expect(toFields(schema)).toBeUndefined();
});
