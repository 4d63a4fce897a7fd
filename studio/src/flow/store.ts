/** The open flow, and the queue of changes on their way to its file. */

import { create } from "zustand";
import { patiently } from "../api/client";
import type { Edited, FlowEntry, FlowView } from "../api/generated";
import { type Items, itemsOf, type Link, linksOf } from "./items";
import { noteRenames } from "./renames";

interface Flow {
  /** Null until the server has answered. */
  flows: FlowEntry[] | null;
  path: string | null;
  view: FlowView | null;
  /** As they last were, while the file does not parse. */
  items: Items;
  links: Link[];
  gone: boolean;
  saving: number;
}

export const TAB = crypto.randomUUID();

export const CLOSED = { view: null, items: new Map() as Items, links: [], gone: false };
export const useFlow = create<Flow>(() => ({ flows: null, path: null, saving: 0, ...CLOSED }));

export const labelOf = (id: string) => useFlow.getState().items.get(id)?.label ?? id;

export function accept(view: FlowView) {
  const flow = useFlow.getState();
  if (view.flow !== flow.path || view.revision <= (flow.view?.revision ?? 0)) return;
  noteRenames(view.renamed);
  const drawing = view.readable && { items: itemsOf(view, flow.items), links: linksOf(view) };
  useFlow.setState({ view, gone: false, ...drawing });
}

let queue: Promise<unknown> = Promise.resolve();

/** Changes go one at a time and in order, and wait out a lost connection. */
export function enqueue(send: () => Promise<Edited>): Promise<Edited> {
  const count = (by: number) => useFlow.setState(({ saving }) => ({ saving: saving + by }));
  count(1);
  const sent = queue
    .then(() => patiently(send))
    .then((edited) => {
      accept(edited.view);
      return edited;
    })
    .finally(() => count(-1));
  queue = sent.catch(() => undefined);
  return sent;
}

export const allSaved = () => queue;
