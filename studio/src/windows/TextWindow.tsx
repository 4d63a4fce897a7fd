import { Text } from "lucide-react";
import { Frame } from "../canvas/nodes/Frame";
import type { Item } from "../flow/items";
import type { RunState } from "../run/state";
import { useRun } from "../run/store";
import { usePaced } from "../run/usePaced";
import { CopyButton } from "../ui/Button";
import { Empty } from "../ui/Empty";
import { Follow } from "../ui/Follow";
import { GrowingText } from "./GrowingText";
import { subjectOf, textAt } from "./watching";

function textOf(run: RunState, { sources }: Item): string {
  if (!sources.length) return textAt(run);
  const texts = sources.map((source) => textAt(run, source));
  return texts.filter(Boolean).join("\n\n");
}

export function TextWindow({ item }: { item: Item }) {
  const hasText = useRun(({ run }) => textOf(run, item) !== "");

  const copy = hasText && <CopyButton text={() => textOf(useRun.getState().run, item)} />;
  return (
    <Frame item={item} note={subjectOf(item)} actions={copy}>
      {hasText ? (
        <Follow className="pane nodrag nowheel">
          <LiveText item={item} />
        </Follow>
      ) : (
        <Empty icon={Text}>Text appears here as it is written.</Empty>
      )}
    </Frame>
  );
}

function LiveText({ item }: { item: Item }) {
  return <GrowingText text={usePaced((run) => textOf(run, item))} />;
}
