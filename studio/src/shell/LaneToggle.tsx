import { Cloud, Laptop } from "lucide-react";
import { call } from "../api/client";
import { useLane } from "../run/actions";
import { Button } from "../ui/Button";
import { Tip } from "../ui/Tip";
import { complain, tell } from "../ui/Toast";

const HELP = {
  "in-process": "Models are called from this machine. Click to use the relay.",
  relay: "Models are called through the relay, on its credits. Click to call them from here.",
};

/** Asked at each click, since signing in happens in a terminal. */
async function chooseRelay() {
  if ((await call("readRelay", {})).signed_in) useLane.setState("relay", true);
  else tell("warning", "You are not signed in to a relay. In a terminal, run plait login URL.");
}

export function LaneToggle() {
  const lane = useLane();
  const relayed = lane === "relay";
  return (
    <Tip side="bottom" text={HELP[lane]}>
      <Button
        look="ghost"
        className="lane"
        role="switch"
        aria-label="Relay lane"
        aria-checked={relayed}
        icon={relayed ? Cloud : Laptop}
        onClick={() =>
          relayed ? useLane.setState("in-process", true) : chooseRelay().catch(complain)
        }
      >
        <span>{relayed ? "Relay" : "In-process"}</span>
      </Button>
    </Tip>
  );
}
