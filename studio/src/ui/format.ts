import type { Problem, Usage } from "../api/generated";

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

export const count = (value: number) => compact.format(value);

export const plural = (amount: number, noun: string) =>
  `${amount} ${noun}${amount === 1 ? "" : "s"}`;

export function seconds(value: number): string {
  const whole = Math.round(value);
  return whole < 60 ? `${value.toFixed(1)}s` : `${Math.floor(whole / 60)}m ${whole % 60}s`;
}

export const timing = (value: number) =>
  value < 1 ? `${Math.round(value * 1000)}ms` : seconds(value);

/** As the terminal does: to a millionth, or finer where that would look like nothing. */
export function dollars(value: number): string {
  const digits = { minimumFractionDigits: 2, maximumFractionDigits: value >= 1e-6 ? 6 : 9 };
  return `$${value.toLocaleString("en", digits)}`;
}

/** Tokens, and their cost where the price is known. */
export function spent(usage: Usage | null | undefined): string {
  const tokens = (usage?.input_tokens ?? 0) + (usage?.output_tokens ?? 0);
  if (!tokens) return "";
  return dotted(`${count(tokens)} tokens`, !!usage?.cost_usd && dollars(usage.cost_usd));
}

export const dotted = (...parts: (string | false | null | undefined)[]) =>
  parts.filter(Boolean).join(" · ");

export const words = (name: string) => name.replaceAll("_", " ");

export const titled = (name: string) => words(name).replace(/^./, (first) => first.toUpperCase());

export const clockTime = (at: number) =>
  new Date(at * 1000).toLocaleTimeString([], { hourCycle: "h23" });

export function when(at: number): string {
  const date = new Date(at * 1000);
  const today = date.toDateString() === new Date().toDateString();
  return today ? clockTime(at) : date.toLocaleDateString([], { month: "short", day: "numeric" });
}

export const asText = (value: unknown) =>
  typeof value === "string" ? value : JSON.stringify(value, null, 2);

/** A call's arguments on one line. */
export const briefly = (values: Record<string, unknown>) =>
  Object.values(values)
    .map((value) => asText(value).slice(0, 200))
    .join(", ");

export const explain = ({ message, remedy }: Problem) => `${message} ${remedy ?? ""}`.trim();

/** Help is written for a terminal too, where `backticks` mark a name. */
export const unticked = (text: string) => text.replace(/`([^`]+)`/g, "“$1”");
