import type { RunRow } from "../api/generated";
import { Button } from "../ui/Button";
import { dotted, spent, when } from "../ui/format";
import { stopRunById } from "./actions";
import "./spark.css";
import { StatusIcon } from "./StatusIcon";
import { showRun } from "./store";

/** A character's background run. A click shows it on the canvas. */
export function Spark({ spark }: { spark: RunRow }) {
  return (
    <li className="row spark">
      <button className="item grow" title={spark.message} onClick={() => showRun(spark.run)}>
        <StatusIcon status={spark.status} />
        <span className="grow">
          <p className="clip">{spark.message}</p>
          <p className="clip figure">{dotted(when(spark.started), spark.status, spent(spark))}</p>
        </span>
      </button>
      {spark.status === "running" && (
        <Button aria-label="Stop spark" onClick={() => stopRunById(spark.run)}>
          Stop
        </Button>
      )}
    </li>
  );
}
