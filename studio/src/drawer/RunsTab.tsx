import { ChartGantt, History } from "lucide-react";
import { StatusIcon } from "../run/StatusIcon";
import { showRun, useRun } from "../run/store";
import { Empty } from "../ui/Empty";
import { dotted, seconds, spent, when } from "../ui/format";
import { Timeline } from "./Timeline";

export function RunsTab() {
  const history = useRun((shown) => shown.history);
  const shown = useRun(({ run }) => run.id);
  if (!history.length && !shown) {
    return (
      <Empty icon={History} title="No runs yet">
        Every run of this flow is kept, from here or from a terminal.
      </Empty>
    );
  }
  return (
    <div className="runs">
      <ul aria-label="Runs">
        {history.map((run) => (
          <li key={run.run}>
            <button
              className="item"
              aria-current={run.run === shown}
              onClick={() => showRun(run.run)}
            >
              <StatusIcon status={run.status} />
              <span className="grow">
                <p className="clip">{run.message}</p>
                <p className="clip figure">
                  {dotted(
                    when(run.started),
                    !!run.ended && seconds(run.ended - run.started),
                    spent(run),
                  )}
                </p>
              </span>
            </button>
          </li>
        ))}
      </ul>
      {shown ? <Timeline /> : <Empty icon={ChartGantt}>Open a run to see its steps.</Empty>}
    </div>
  );
}
