import { Text } from "lucide-react";
import { Frame } from "../canvas/nodes/Frame";
import type { Item } from "../flow/items";
import { useRun } from "../run/store";
import { CopyButton } from "../ui/Button";
import { Empty } from "../ui/Empty";
import { Follow } from "../ui/Follow";
import { isShown, subjectOf, textAt } from "./watching";

export function TextWindow({ item }: { item: Item }) {
  const text = useRun(({ run }) =>
    item.sources.length
      ? item.sources
          .filter(isShown)
          .map((source) => textAt(run, source))
          .filter(Boolean)
          .join("\n\n")
      : textAt(run),
  );
  const hidden = item.sources.find((source) => !isShown(source));
  return (
    <Frame item={item} note={subjectOf(item)} actions={<CopyButton text={text} />}>
      {text ? (
        <Follow className="pane nodrag nowheel">
          <p className="output">{text}</p>
        </Follow>
      ) : (
        <Empty icon={Text}>
          {hidden
            ? `To see “${hidden.port}”, pass it through a Template first.`
            : "Text appears here as it is written."}
        </Empty>
      )}
    </Frame>
  );
}
