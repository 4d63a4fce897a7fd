import { useShallow } from "zustand/shallow";
import { useRun } from "../run/store";
import { activationsOf } from "../windows/watching";
import { Conversation, Prompt, Reply, Result } from "./Conversation";

const MOST_TURNS = 50;

/** The run on the canvas as a conversation: of some of its nodes or, given none, of all. */
export function RunConversation({ watched }: { watched: string[] }) {
  const live = useRun(({ run }) => run.status === "running");
  const message = useRun(({ run }) => run.message);
  const turns = useRun(
    useShallow(({ run }) => {
      const all = activationsOf(run, watched);
      const own = all.filter(({ start }) => watched.includes(start.node ?? ""));
      const agents = all.filter(({ start }) => start.model);
      return (agents.length ? agents : own).slice(-MOST_TURNS);
    }),
  );
  const result = useRun(({ run }) =>
    watched.length || run.status === "waiting" ? "" : run.end?.text,
  );
  const asked = (watched.length > 0 && turns[0]?.start.input) || message;
  return (
    <Conversation>
      <Prompt text={asked} />
      {turns.map((turn) => (
        <Reply key={turn.path} turn={turn} live={live} />
      ))}
      {result && result !== turns.at(-1)?.end?.text && <Result text={result} />}
    </Conversation>
  );
}
