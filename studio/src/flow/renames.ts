/** A node's id may change while it is being edited. What is under way must stay with the node. */

const heard: Map<string, string>[] = [];
const identities = new Map<string, string>();

/** The same for one node, whatever its id becomes. */
export const identityOf = (id: string) => identities.get(id) ?? id;

export function noteRenames(renamed: Record<string, string>) {
  const moved = Object.entries(renamed).map(([old, id]) => [old, id, identityOf(old)] as const);
  for (const [old] of moved) identities.set(old, crypto.randomUUID());
  for (const [, id, identity] of moved) identities.set(id, identity);
  if (moved.length) heard.push(new Map(Object.entries(renamed)));
}

export type Follow = (id: string) => string;

/** Gives, at any later time, the id of the node that has a certain id now. */
export function follower(): Follow {
  const from = heard.length;
  return (id) => heard.slice(from).reduce((now, renamed) => renamed.get(now) ?? now, id);
}

/** The keys under which an operation names nodes. */
const ONE_NODE = ["node", "container", "source", "target", "agent", "tool"];

export function followed<Named extends object>(operation: Named, follow: Follow): Named {
  const entries = Object.entries(operation).map(([key, value]) => {
    if (!value) return [key, value];
    if (key === "nodes") return [key, value.map(follow)];
    if (key === "join") return [key, followed(value, follow)];
    if (key !== "boxes") return [key, ONE_NODE.includes(key) ? follow(value) : value];
    return [key, Object.fromEntries(Object.entries(value).map(([id, box]) => [follow(id), box]))];
  });
  return Object.fromEntries(entries);
}
