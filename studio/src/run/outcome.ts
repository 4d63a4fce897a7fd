import { dotted, seconds, spent, titled, words } from "../ui/format";
import type { RunState } from "./state";

/** How a run stands, in one line. */
export const outcomeText = ({ status, end, began, latest, usage }: RunState) =>
  dotted(
    titled(status ?? ""),
    words(end?.reason ?? ""),
    !!end && !!began && status !== "waiting" && seconds(latest - began),
    spent(usage),
  );
