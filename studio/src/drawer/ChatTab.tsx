import { MessagesSquare } from "lucide-react";
import { Composer } from "../chat/Composer";
import { RunConversation } from "../chat/RunConversation";
import { startRun } from "../run/actions";
import { useIsActive } from "../run/hooks";
import { useRun } from "../run/store";
import { Empty } from "../ui/Empty";
import { Follow } from "../ui/Follow";

export function ChatTab() {
  const begun = useRun(({ run }) => run.began > 0);
  return (
    <>
      {begun ? (
        <Follow>
          <RunConversation watched={[]} />
        </Follow>
      ) : (
        <Empty icon={MessagesSquare} title="Try the flow">
          Each message starts a run of its own, in place of the one on the canvas.
        </Empty>
      )}
      <Composer busy={useIsActive()} onSend={startRun} />
    </>
  );
}
