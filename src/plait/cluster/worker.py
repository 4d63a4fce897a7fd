"""A worker's life: it takes runs from Temporal until it is told to end."""

import asyncio
import signal
from contextlib import suppress
from datetime import timedelta

from temporalio.worker import Worker

from plait.cluster.driver import HEARTBEAT_SECONDS, Driver
from plait.cluster.news import News
from plait.cluster.temporal import Temporal
from plait.cluster.workflows import WORKFLOWS
from plait.server.serve.logs import adopt_libraries, log
from plait.server.serve.process import allow_many_files
from plait.store import ledger
from plait.store.database import StoreError, database

# After a restart of PostgreSQL, every process looks dead until it has connected again.
_SECONDS_TO_RECONNECT = 5


async def work(runs: int, drain: float) -> None:
    """Until SIGTERM or Ctrl-C. A second one ends the process at once."""
    temporal = await Temporal.connect()
    adopt_libraries()
    allow_many_files()
    driver = Driver(temporal)
    news = News(driver.hear, driver.catch_up)
    worker = Worker(
        temporal.client,
        task_queue=temporal.queue,
        workflows=WORKFLOWS,
        activities=[driver.drive],
        max_concurrent_activities=runs,
        # Each poll that a frozen worker left open swallows a task, until that too times out.
        max_concurrent_activity_task_polls=1,
        max_concurrent_workflow_task_polls=2,
        max_cached_workflows=2 * runs,
        max_heartbeat_throttle_interval=timedelta(seconds=HEARTBEAT_SECONDS),
        sticky_queue_schedule_to_start_timeout=timedelta(seconds=2),
        graceful_shutdown_timeout=timedelta(seconds=drain),
    )
    told = _told_to_end()
    async with asyncio.TaskGroup() as group:
        chores = news.listen(), temporal.keep_in_step(), _free_credits(news)
        tasks = [group.create_task(chore) for chore in chores]
        async with worker:
            log("working", queue=temporal.queue, runs=runs)
            await told.wait()
            log("draining", seconds=drain)
        for task in tasks:
            task.cancel()
    log("stopped")


def _told_to_end() -> asyncio.Event:
    told, loop = asyncio.Event(), asyncio.get_running_loop()
    numbers = (signal.SIGINT, signal.SIGTERM)

    def notice(*_: object) -> None:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
        loop.call_soon_threadsafe(told.set)

    for number in numbers:
        signal.signal(number, notice)
    return told


async def _free_credits(news: News) -> None:
    while True:
        await asyncio.sleep(_SECONDS_TO_RECONNECT)
        if news.seconds_connected > _SECONDS_TO_RECONNECT:
            with suppress(StoreError):
                ledger.settle_abandoned(database())
