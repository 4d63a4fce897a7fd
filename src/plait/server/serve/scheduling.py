"""Runs flows at their scheduled times. A time is an idempotency key, so it starts one run."""

import math
import time

from plait.server.serve.callers import TRIGGER
from plait.server.serve.logs import log
from plait.server.serve.order import Order
from plait.server.serve.service import Service
from plait.server.serve.shelf import ServedFlow
from plait.store import schedules
from plait.store.database import database
from plait.support.errors import Refused

_SECONDS_TO_TRY_AGAIN = 10


def timetable_of(flow: ServedFlow) -> str:
    return f"{flow.start.schedule} {flow.start.timezone}"


class Clock:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._next_looks: dict[str, tuple[str, float]] = {}

    async def tick(self) -> None:
        flows = self._service.shelf.flows
        for name in self._next_looks.keys() - flows.keys():
            schedules.forget(database(), name)
            del self._next_looks[name]
        for name, flow in flows.items():
            timetable = timetable_of(flow)
            known, due = self._next_looks.get(name, ("", 0))
            if known != timetable or due <= time.time():
                self._next_looks[name] = timetable, await self._look(flow, timetable)

    async def _look(self, flow: ServedFlow, timetable: str) -> float:
        """Start a run if one is due, and say when to look again. Missed times make one run."""
        db, now, start = database(), time.time(), flow.start
        if not start.schedule:
            schedules.forget(db, flow.name)
            return math.inf
        due = start.due_after(schedules.reached(db, flow.name, timetable, now))
        if due > now:
            return due
        try:
            order = Order(flow=flow.name, timezone=start.timezone)
            run = await self._service.start(TRIGGER, order, f"schedule/{flow.name}/{due:.0f}")
        except Refused as refusal:
            log("schedule_delayed", "warning", flow=flow.name, due=due, error=str(refusal))
            return now + _SECONDS_TO_TRY_AGAIN
        schedules.advance(db, flow.name, now)
        log("schedule_due", flow=flow.name, due=due, run=run)
        return start.due_after(now)
