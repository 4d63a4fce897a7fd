import { ChartGantt, History } from "lucide-react";
import { StatusIcon } from "../run/StatusIcon";
import { isSpark, showRun, useRun } from "../run/store";
import { Empty } from "../ui/Empty";
import { dotted, seconds, spent, when } from "../ui/format";
import { KeepAsTest } from "./KeepAsTest";
import { Timeline } from "./Timeline";

const UNFINISHED = ["running", "stopped", "interrupted"];

export function RunsTab() {
  const history = useRun((shown) => shown.history);
  const shown = useRun(({ run }) => run.id);
  const keepable = history.some(
    (run) => run.run === shown && !isSpark(run) && !UNFINISHED.includes(run.status),
  );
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
                    isSpark(run) && "spark",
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
      {shown ? (
        <div className="stack grow opened">
          <header className="row">
            <code className="grow clip faint">{shown}</code>
            {keepable && <KeepAsTest run={shown} />}
          </header>
          <Timeline />
        </div>
      ) : (
        <Empty icon={ChartGantt}>Open a run to see its steps.</Empty>
      )}
    </div>
  );
}
