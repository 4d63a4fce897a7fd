"""A server whose runs go to workers, and whose schedules are timed by Temporal."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable

from temporalio import activity
from temporalio.common import WorkflowIDConflictPolicy
from temporalio.service import RPCError
from temporalio.worker import Worker

from plait.cluster.dispatcher import Dispatcher
from plait.cluster.temporal import PATIENCE, Temporal, try_again
from plait.cluster.workflows import LOOK, ScheduleWorkflow, servers_queue
from plait.engine.journal import fingerprint
from plait.server.serve.errors import rejection
from plait.server.serve.scheduling import Clock, timetable_of
from plait.server.serve.service import Service
from plait.server.serve.shelf import ServedFlow
from plait.store import schedules
from plait.store.database import database

_SECONDS_TO_MAKE_SURE = 60
_SECONDS_TO_TRY_AGAIN = 2


async def with_workers(serve: Callable[..., Awaitable[None]]) -> None:
    temporal = await Temporal.connect()
    dispatcher = Dispatcher(temporal)

    def clock_for(service: Service) -> Clock:
        clock = _TemporalClock(service, temporal)
        service.background += [dispatcher.news.listen, temporal.keep_in_step, clock.answer_calls]
        return clock

    await serve(runner=dispatcher, clock_for=clock_for)


class _TemporalClock(Clock):
    """Each timetable has one workflow, which sleeps until it is due and then calls any server."""

    def __init__(self, service: Service, temporal: Temporal) -> None:
        super().__init__(service)
        self._temporal = temporal

    async def answer_calls(self) -> None:
        queue = servers_queue(self._temporal.queue)
        async with Worker(self._temporal.client, task_queue=queue, activities=[self._called]):
            await asyncio.Event().wait()

    async def _look(self, flow: ServedFlow, timetable: str) -> float:
        if not flow.start.schedule:
            return await super()._look(flow, timetable)
        schedules.reached(database(), flow.name, timetable, time.time())
        try:
            await self._temporal.client.start_workflow(
                ScheduleWorkflow.run,
                _id_of(flow),
                id=f"{self._temporal.queue}-schedule-{_id_of(flow)}",
                task_queue=self._temporal.queue,
                id_conflict_policy=WorkflowIDConflictPolicy.USE_EXISTING,
                rpc_timeout=PATIENCE,
            )
        except RPCError:
            return time.time() + _SECONDS_TO_TRY_AGAIN
        return time.time() + _SECONDS_TO_MAKE_SURE

    @activity.defn(name=LOOK)
    async def _called(self, schedule_id: str) -> float | None:
        """Start a run if one is due. The seconds until the next call, if there is to be one."""
        for flow in self._service.shelf.flows.values():
            if flow.start.schedule and _id_of(flow) == schedule_id:
                try:
                    due = await super()._look(flow, timetable_of(flow))
                except Exception as error:
                    raise try_again(str(rejection(error))) from None
                return max(due - time.time(), 0) if math.isfinite(due) else None
        raise try_again("This server has no such schedule.")


def _id_of(flow: ServedFlow) -> str:
    return fingerprint((flow.name, timetable_of(flow)))
