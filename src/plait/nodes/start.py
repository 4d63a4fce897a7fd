"""Where a run begins."""

import math
import time
from datetime import datetime
from typing import Annotated

from plait.engine import Context, Inputs, Output
from plait.flow.check import Check
from plait.flow.graph import Graph
from plait.flow.node import Node, setting
from plait.flow.ports import OutPort
from plait.support.credentials import SECRET_REFERENCE
from plait.support.errors import Refused
from plait.support.timezones import find_zone


class Input(Node):
    """Brings the run's message into the flow. A flow has exactly one."""

    kind = "input"
    title = "Message"
    group = "Start"
    icon = "message-square"
    role = "start"
    inputs = ()
    outputs = (OutPort("text", "The run's message."),)

    message: Annotated[str, setting("Used when the run brings none.", editor="multiline")] = ""
    schedule: Annotated[
        str, setting("When served, it runs at these cron times: `0 9 * * mon-fri`.", advanced=True)
    ] = ""
    timezone: Annotated[
        str, setting("The time zone of scheduled and webhook runs.", advanced=True)
    ] = "UTC"
    webhook: Annotated[
        str,
        setting(
            "When served, a request signed with this secret runs it: "
            "`credential:NAME` or `env:NAME`.",
            advanced=True,
        ),
    ] = ""

    def due_after(self, moment: float) -> float:
        """When the schedule is next due, in seconds since the Unix epoch. Infinite if never."""
        from cronsim import CronSim

        start = datetime.fromtimestamp(moment, find_zone(self.timezone))
        times = (due.timestamp() for due in CronSim(self.schedule, start))
        # In the hour that clocks repeat, a later time of day may have passed already.
        return next((due for due in times if due > moment), math.inf)

    def check(self, check: Check) -> None:
        if self.webhook and not SECRET_REFERENCE.fullmatch(self.webhook):
            remedy = "Save it with `plait credentials set NAME`, and write credential:NAME here."
            check.error("'webhook' must say where its secret is, not hold it.", remedy, "webhook")
        try:
            if self.schedule or self.timezone != "UTC":
                find_zone(self.timezone)
        except Refused as refusal:
            check.error(refusal.problems[0].message, refusal.problems[0].remedy, "timezone")
            return
        if self.schedule:
            self._check_schedule(check)

    def _check_schedule(self, check: Check) -> None:
        from cronsim import CronSimError

        remedy = "Give a minute, hour, day, month and weekday, such as '0 9 * * mon-fri'."
        try:
            if self.due_after(time.time()) == math.inf:
                check.error("The schedule is never due.", remedy, "schedule")
        except CronSimError as error:
            check.error(f"The schedule cannot be read: {str(error).lower()}.", remedy, "schedule")

    async def run(self, ctx: Context, inputs: Inputs) -> Output:
        return Output(inputs.text, attachments=inputs.attachments)


def start_of(graph: Graph) -> Input:
    """The flow's `input` node, or a blank one if it lacks it."""
    start = graph.nodes.get(graph.start or "")
    return start if isinstance(start, Input) else Input()


def default_message(graph: Graph) -> str:
    return start_of(graph).message
