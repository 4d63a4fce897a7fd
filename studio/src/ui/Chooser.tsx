import { Command } from "cmdk";
import { Search } from "lucide-react";
import type { ReactNode } from "react";

interface Props {
  placeholder: string;
  search: string;
  onSearch: (text: string) => void;
  above?: ReactNode;
  below?: ReactNode;
  children: ReactNode;
}

/** A search box over a list of `Choice`s, driven by the arrow keys. The caller filters. */
export function Chooser({ placeholder, search, onSearch, above, below, children }: Props) {
  return (
    <Command className="chooser" shouldFilter={false} label={placeholder} loop>
      <div className="row chooser-search">
        <Search />
        <Command.Input
          autoFocus
          placeholder={placeholder}
          value={search}
          onValueChange={onSearch}
        />
      </div>
      {above}
      <Command.List>
        <Command.Empty className="faint">Nothing matches.</Command.Empty>
        {children}
      </Command.List>
      {below}
    </Command>
  );
}

export function Choice(props: { value: string; onSelect: () => void; children: ReactNode }) {
  return <Command.Item className="item" {...props} />;
}

/** The items whose name or notes hold every word searched for; matches by name come first. */
export function matching<Item>(
  items: Item[],
  search: string,
  texts: (item: Item) => [name: string, notes?: string],
): Item[] {
  const words = search.toLowerCase().split(/\s+/);
  const holds = (text: string) => words.every((word) => text.toLowerCase().includes(word));
  const byName = new Set(items.filter((item) => holds(texts(item)[0])));
  return [...byName, ...items.filter((item) => !byName.has(item) && holds(texts(item).join(" ")))];
}
