import { create } from "zustand";
import { call, patiently } from "../api/client";
import type { Catalogue, NodeType } from "../api/generated";
import { unticked } from "../ui/format";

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

const HELP = ["summary", "description"];

export async function loadCatalogue() {
  const written = JSON.stringify(await patiently(() => call("catalogue", {})));
  const catalogue: Catalogue = JSON.parse(written, (key, value) =>
    HELP.includes(key) && typeof value === "string" ? unticked(value) : value,
  );
  const entries = catalogue.types.flatMap((kind): Entry[] => {
    const presets = catalogue.presets.filter(({ type }) => type === kind.type);
    return presets.length ? presets.map((preset) => ({ ...kind, ...preset })) : [kind];
  });
  useCatalogue.setState({ ...catalogue, entries });
}

/** What a search looks at: the title first, then the name in files and the help. */
export const searchedIn = ({ title, type, summary }: NodeType): [string, string] => [
  title,
  `${type} ${summary}`,
];

export const kindOf = (type: string) =>
  useCatalogue.getState().types.find((kind) => kind.type === type);
