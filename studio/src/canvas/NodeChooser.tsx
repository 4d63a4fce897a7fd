import { useState } from "react";
import { searchedIn, useCatalogue } from "../flow/catalogue";
import { Choice, Chooser, matching } from "../ui/Chooser";
import { PopoverAt } from "../ui/Popover";
import { addOffered, type Offering, offerNodes } from "./adding";
import { Offer } from "./Badges";
import { fitsInBox } from "./landing";

export function NodeChooser({ offering }: { offering: Offering }) {
  const [search, setSearch] = useState("");
  const { join, into, at } = offering;
  const entries = useCatalogue((catalogue) => catalogue.entries).filter((entry) =>
    join ? join.types.includes(entry.type) : !into || fitsInBox(entry),
  );
  return (
    <PopoverAt at={at} onClose={() => offerNodes(null)}>
      <Chooser
        placeholder={join ? "Connect to…" : "Add a node…"}
        search={search}
        onSearch={setSearch}
      >
        {matching(entries, search, searchedIn).map((entry) => (
          <Choice
            key={entry.preset ?? entry.type}
            value={entry.preset ?? entry.type}
            onSelect={() => {
              offerNodes(null);
              void addOffered(entry, offering);
            }}
          >
            <Offer kind={entry} title={entry.title} note={entry.summary} />
          </Choice>
        ))}
      </Chooser>
    </PopoverAt>
  );
}
