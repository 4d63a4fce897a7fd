/** How a setting's value is shown as text, and read back. Empty text unsets it. */

import { asText } from "../ui/format";
import type { Schema } from "./schema";

interface Codec {
  control: "line" | "number" | "multiline" | "code" | "markdown";
  show: (value: unknown) => string;
  read: (text: string) => unknown;
}

const CONTROLS: Record<string, Codec["control"]> = {
  markdown: "markdown",
  multiline: "multiline",
  template: "multiline",
};

function number(text: string): number {
  if (!Number.isFinite(Number(text))) throw new Error("This is not a number.");
  return Number(text);
}

function json(text: string, orText: boolean): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    if (orText) return text;
    throw new Error(`This is not JSON yet: ${(cause as Error).message}`, { cause });
  }
}

export const commaSeparated = (text: string) =>
  text.split(",").flatMap((part) => part.trim() || []);

export function codecFor(schema: Schema): Codec {
  const { type, items, "x-editor": editor } = schema;
  if (type === "string") {
    const control = CONTROLS[editor ?? ""] ?? "line";
    return { control, show: asText, read: (text) => text };
  }
  if (type === "integer" || type === "number") {
    return { control: "number", show: asText, read: number };
  }
  if (type === "array" && items?.type === "string") {
    return {
      control: "line",
      show: (value) => (Array.isArray(value) ? value.join(", ") : asText(value)),
      read: commaSeparated,
    };
  }
  return { control: "code", show: asText, read: (text) => json(text, !type) };
}
