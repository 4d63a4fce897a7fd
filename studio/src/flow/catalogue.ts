import { create } from "zustand";
import { call, patiently } from "../api/client";
import type { Catalogue, NodeType } from "../api/generated";

/** What the palette offers: a node type, or one of its presets. */
export interface Entry extends NodeType {
  preset?: string;
}

export const useCatalogue = create<Catalogue & { entries: Entry[] }>(() => ({
  folder: "",
  types: [],
  presets: [],
  flow_settings: {},
  entries: [],
}));

export async function loadCatalogue() {
  const catalogue = await patiently(() => call("catalogue", {}));
  const entries = catalogue.types.flatMap((kind): Entry[] => {
    const presets = catalogue.presets.filter(({ type }) => type === kind.type);
    return presets.length ? presets.map((preset) => ({ ...kind, ...preset })) : [kind];
  });
  useCatalogue.setState({ ...catalogue, entries });
}

export const kindOf = (type: string) =>
  useCatalogue.getState().types.find((kind) => kind.type === type);
