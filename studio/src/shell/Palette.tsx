import { Search } from "lucide-react";
import { type KeyboardEvent, useState } from "react";
import { addClicked } from "../canvas/adding";
import { showLanding } from "../canvas/landing";
import { type Entry, searchedIn, useCatalogue } from "../flow/catalogue";
import { useFlow } from "../flow/store";
import { matching } from "../ui/Chooser";
import { Tile } from "../ui/NodeIcon";
import { Tip } from "../ui/Tip";

/** A drag's own data cannot be read until the drop, which is too late to show where it lands. */
export const dragged: { entry?: Entry } = {};

export function Palette() {
  const [search, setSearch] = useState("");
  const entries = useCatalogue((catalogue) => catalogue.entries);
  const usable = useFlow(({ view }) => !!view?.readable);
  const found = matching(entries, search, searchedIn);
  const groups = [...new Set(found.map(({ group }) => group))];

  function onKeyDown({ key }: KeyboardEvent) {
    if (key === "Enter" && search && found[0]) void addClicked(found[0]);
    if (key === "Enter" || key === "Escape") setSearch("");
  }

  return (
    <section className="palette" aria-label="Palette" inert={!usable}>
      <label className="input">
        <Search />
        <input
          placeholder="Search nodes"
          value={search}
          onChange={(event) => setSearch(event.target.value)}
          onKeyDown={onKeyDown}
        />
      </label>
      <div className="scroll">
        {groups.map((group) => (
          <div key={group}>
            <h3 className="caption">{group}</h3>
            {found
              .filter((entry) => entry.group === group)
              .map((entry) => (
                <PaletteEntry key={entry.preset ?? entry.type} entry={entry} />
              ))}
          </div>
        ))}
        {!found.length && <p className="faint nothing">No node matches.</p>}
      </div>
    </section>
  );
}

function PaletteEntry({ entry }: { entry: Entry }) {
  return (
    <Tip side="right" text={entry.summary}>
      <button
        className="item"
        draggable
        onClick={() => addClicked(entry)}
        onDragStart={(event) => {
          dragged.entry = entry;
          event.dataTransfer.setData("application/x-plait-node", entry.type);
        }}
        onDragEnd={() => {
          dragged.entry = undefined;
          showLanding(null);
        }}
      >
        <Tile of={entry} />
        <span className="clip">{entry.title}</span>
      </button>
    </Tip>
  );
}
