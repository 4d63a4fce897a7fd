import { Zap } from "lucide-react";
import { Spark } from "../run/Spark";
import { isSpark, useRun } from "../run/store";
import { plural } from "../ui/format";
import { Popover } from "../ui/Popover";

/** Those of the flow's sparks that are at work. */
export function Sparks() {
  const history = useRun((shown) => shown.history);
  const sparks = history.filter((run) => isSpark(run) && run.status === "running");
  if (!sparks.length) return null;
  return (
    <Popover
      align="end"
      trigger={
        <button className="chip" data-status="running">
          <Zap />
          {plural(sparks.length, "spark")}
        </button>
      }
    >
      {() => (
        <ul className="sparks-at-work" aria-label="Sparks at work">
          {sparks.map((spark) => (
            <Spark key={spark.run} spark={spark} />
          ))}
        </ul>
      )}
    </Popover>
  );
}
