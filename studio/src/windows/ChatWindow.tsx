import { MessagesSquare } from "lucide-react";
import { Frame } from "../canvas/nodes/Frame";
import { RunConversation } from "../chat/RunConversation";
import type { Item } from "../flow/items";
import { useRun } from "../run/store";
import { Empty } from "../ui/Empty";
import { Follow } from "../ui/Follow";
import { subjectOf, watchedBy } from "./watching";

export function ChatWindow({ item }: { item: Item }) {
  const begun = useRun(({ run }) => run.activations.size > 0);
  return (
    <Frame item={item} note={subjectOf(item)}>
      {begun ? (
        <Follow className="pane nodrag nowheel">
          <RunConversation watched={watchedBy(item)} />
        </Follow>
      ) : (
        <Empty icon={MessagesSquare}>A run appears here as a conversation.</Empty>
      )}
    </Frame>
  );
}
