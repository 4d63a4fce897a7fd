import { Paperclip, Play, SlidersHorizontal, Square } from "lucide-react";
import type { Effect } from "../api/generated";
import { useFlow } from "../flow/store";
import { toggleRun, useRunOptions } from "../run/actions";
import { Attachments, chooseFiles } from "../run/Attachments";
import { useIsActive } from "../run/hooks";
import { Button, IconButton } from "../ui/Button";
import { TextField } from "../ui/Form";
import { Popover } from "../ui/Popover";
import { Switch } from "../ui/Switch";
import { Tip } from "../ui/Tip";
import { button } from "./commands";
import { EFFECTS } from "./Problems";

export function RunButton() {
  const active = useIsActive();
  const set = useRunOptions(
    ({ files, budget, allow }) => !!(files.length || budget || allow.length),
  );
  return (
    <>
      <Popover
        align="end"
        trigger={
          <IconButton
            label="Run options"
            icon={SlidersHorizontal}
            className={set ? "marked" : ""}
          />
        }
      >
        {() => <RunOptions />}
      </Popover>
      <Tip side="bottom" text={active ? "Stop" : "Run"} keys={button("run").keys}>
        <Button
          className="run"
          look={active ? "danger" : "primary"}
          icon={active ? Square : Play}
          onClick={toggleRun}
        >
          {active ? "Stop" : "Run"}
        </Button>
      </Tip>
    </>
  );
}

function RunOptions() {
  const { budget, allow } = useRunOptions();
  const asking = useFlow(({ view }) => view?.effects)?.filter((effect) => effect !== "read") ?? [];
  const grant = (effect: Effect) => (on: boolean) =>
    useRunOptions.setState({ allow: on ? [...allow, effect] : allow.filter((e) => e !== effect) });
  return (
    <div className="stack form run-options">
      <div className="field">
        <span className="field-name">Attachments</span>
        <Attachments />
        <Button icon={Paperclip} onClick={chooseFiles}>
          Attach files
        </Button>
      </div>
      <TextField
        label="Budget for a run, in dollars"
        type="number"
        min={0}
        step="any"
        placeholder="No ceiling"
        value={budget}
        onChange={(event) => useRunOptions.setState({ budget: event.target.value })}
      />
      {asking.length > 0 && <span className="field-name">Without asking, it may</span>}
      {asking.map((effect) => (
        <label key={effect} className="row">
          <span className="grow">{EFFECTS[effect]}</span>
          <Switch checked={allow.includes(effect)} onCheckedChange={grant(effect)} />
        </label>
      ))}
    </div>
  );
}
