import { Check, Settings, Star } from "lucide-react";
import { type MouseEvent, useState } from "react";
import type { ModelRow } from "../api/generated";
import { change, useQuery } from "../api/useQuery";
import { openDialog } from "../shell/panels";
import { Button } from "../ui/Button";
import { Choice, Chooser, matching } from "../ui/Chooser";
import { count, dotted, titled } from "../ui/format";
import { complain } from "../ui/Toast";
import "./models.css";

const MOST_SHOWN = 100;

interface Props {
  chosen?: string;
  offersDefault?: boolean;
  /** Given no name when the choice is to follow the default. */
  onPick: (name?: string) => void;
}

export function ModelPicker({ chosen, offersDefault, onPick }: Props) {
  const [search, setSearch] = useState("");
  const [provider, setProvider] = useState<string | null>(null);
  const listing = useQuery("listModels");
  const labels = useQuery("listProviders");
  const usable = listing?.models.filter(({ problem }) => !problem) ?? [];
  const offered = usable
    .filter((model) => !provider || model.provider === provider)
    .sort((a, b) => +b.is_starred - +a.is_starred);
  const chips = (
    <div className="badges providers">
      {[null, ...new Set(usable.map((model) => model.provider))].map((name) => (
        <button
          key={name}
          className="chip"
          aria-pressed={name === provider}
          onClick={() => setProvider(name)}
        >
          {labels?.find((each) => each.name === name)?.label ?? titled(name ?? "all")}
        </button>
      ))}
    </div>
  );
  const footer = (
    <footer className="row">
      <span className="grow faint">
        {listing ? listing.notices.join(" ") : "Asking providers…"}
      </span>
      <Button look="ghost" icon={Settings} onClick={() => openDialog("settings")}>
        Add models
      </Button>
    </footer>
  );
  return (
    <div className="model-picker">
      <Chooser
        placeholder="Search models…"
        search={search}
        onSearch={setSearch}
        above={chips}
        below={footer}
      >
        {offersDefault && !search && !provider && (
          <Choice value="(default)" onSelect={() => onPick()}>
            <Check visibility={chosen ? "hidden" : undefined} />
            <span className="grow">
              <p>Follow the default</p>
              <p className="clip figure">{usable.find((model) => model.is_default)?.name}</p>
            </span>
          </Choice>
        )}
        {matching(offered, search, (model) => [model.name])
          .slice(0, MOST_SHOWN)
          .map((model) => (
            <Choice key={model.name} value={model.name} onSelect={() => onPick(model.name)}>
              <Check visibility={model.name === chosen ? undefined : "hidden"} />
              <span className="grow">
                <p className="row">
                  <span className="clip">{model.name}</span>
                  {model.provider === "custom" && <span className="chip">Custom</span>}
                </p>
                <p className="clip figure">{facts(model)}</p>
              </span>
              <StarButton model={model} />
            </Choice>
          ))}
      </Chooser>
    </div>
  );
}

export const facts = ({
  price,
  context,
  provider,
}: Pick<ModelRow, "price" | "context" | "provider">) =>
  dotted(
    provider === "local"
      ? "Runs on this machine"
      : price && `$${price.input} in, $${price.output} out per 1M`,
    !!context && `${count(context)} context`,
  );

function StarButton({ model: { name, is_starred } }: { model: ModelRow }) {
  function star(event: MouseEvent) {
    event.stopPropagation();
    change("starModel", { name, starred: !is_starred }).catch(complain);
  }
  return (
    <Button
      look="ghost"
      className="square small star"
      icon={Star}
      aria-label={`Star ${name}`}
      aria-pressed={is_starred}
      onClick={star}
    />
  );
}
