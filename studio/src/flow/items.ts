/** A flow as the canvas sees it: the server's view, indexed by node. */

import type { FlowView, NodeType, NodeView, Problem } from "../api/generated";
import { titled } from "../ui/format";
import { kindOf } from "./catalogue";

export interface End {
  node: string;
  port: string;
}

export interface Link {
  id: string;
  kind: "wire" | "tool";
  from: End;
  to: End;
  faulty?: boolean;
}

export interface Item extends NodeView {
  /** Missing for a type that nothing provides. */
  kind?: NodeType;
  shape: "card" | "box" | "window";
  /** The far ends of the wires into it. */
  sources: End[];
  wiredIn: string[];
  wiredOut: string[];
  /** An agent lists it as a tool. */
  called: boolean;
  errors: Problem[];
  warnings: Problem[];
}

export type Items = Map<string, Item>;

/** The handle at either end of a tool edge. No port can have this name. */
export const TOOL_HANDLE = "(tool)";

export const same = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

export function linksOf({ nodes, wires }: FlowView): Link[] {
  const calls = nodes.flatMap((agent) =>
    agent.tool_edges.map((tool): Link => ({
      id: `${agent.id} calls ${tool}`,
      kind: "tool",
      from: { node: agent.id, port: TOOL_HANDLE },
      to: { node: tool, port: TOOL_HANDLE },
    })),
  );
  const data = wires.map((wire): Link => ({
    id: wire.id,
    kind: "wire",
    from: { node: wire.source, port: wire.source_port },
    to: { node: wire.target, port: wire.target_port },
    faulty: wire.faulty,
  }));
  return [...data, ...calls];
}

/** A node that is as it was `before` stays the same object, and so is not redrawn. */
export function itemsOf(view: FlowView, before: Items = new Map()): Items {
  const items: Items = new Map(view.nodes.map((node) => [node.id, bareItem(node)]));
  for (const { kind, from, to } of linksOf(view)) {
    const target = items.get(to.node);
    if (target && kind === "tool") target.called = true;
    if (kind === "tool") continue;
    items.get(from.node)?.wiredOut.push(from.port);
    target?.wiredIn.push(to.port);
    target?.sources.push(from);
  }
  for (const severity of ["errors", "warnings"] as const) {
    for (const { node, message, remedy } of view[severity]) {
      items.get(node ?? "")?.[severity].push({ message, remedy });
    }
  }
  for (const [id, item] of items) {
    const old = before.get(id);
    const unchanged = old && same({ ...old, kind: undefined }, item);
    items.set(id, unchanged ? old : { ...item, kind: kindOf(item.type) });
  }
  return items;
}

const bareItem = (node: NodeView): Item => ({
  ...node,
  label: node.settings.name ? node.label : titled(node.id),
  shape: node.members ? "box" : node.known && node.role === "window" ? "window" : "card",
  sources: [],
  wiredIn: [],
  wiredOut: [],
  called: false,
  errors: [],
  warnings: [],
});

/** The node's id, then those of the boxes around it, innermost first. */
export function ancestry(items: Items, id: string): string[] {
  const container = items.get(id)?.container;
  return container ? [id, ...ancestry(items, container)] : [id];
}

/** These nodes and everything inside them. */
export const withMembers = (items: Items, ids: string[]): string[] => [
  ...new Set(ids.flatMap((id) => [id, ...withMembers(items, items.get(id)?.members ?? [])])),
];
