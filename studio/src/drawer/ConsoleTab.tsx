import { SquareTerminal } from "lucide-react";
import { StatusIcon } from "../run/StatusIcon";
import { CopyButton } from "../ui/Button";
import { Empty } from "../ui/Empty";
import { Follow } from "../ui/Follow";
import { clockTime } from "../ui/format";
import { useConsole } from "./console";

export function ConsoleTab() {
  const lines = useConsole((console) => console.lines);
  if (!lines.length) {
    return (
      <Empty icon={SquareTerminal} title="Nothing yet">
        Outcomes collect here. Click a failure in the strip to read all of it.
      </Empty>
    );
  }
  return (
    <Follow className="console" role="log">
      {lines.map(({ at, status, text }, index) => (
        <div key={index} className="line" data-status={status}>
          <code className="faint">{clockTime(at)}</code>
          <StatusIcon status={status} />
          <pre className="grow">{text}</pre>
          <CopyButton text={() => text} />
        </div>
      ))}
    </Follow>
  );
}
