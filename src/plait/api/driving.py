"""Sees a run through for a caller, who may be asynchronous or not."""

import asyncio
import atexit
import os
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from functools import cache

from plait.engine.events import Event
from plait.engine.result import Result, unstarted
from plait.engine.run import Run
from plait.support.errors import PlaitError

Starter = Callable[[], Run]

_THREAD_NAME = "plait-runs"


async def finish(start: Starter) -> Result:
    """Cancelling the caller stops the run."""
    try:
        run = start()
    except PlaitError as error:
        return Result.of([unstarted(error)])
    try:
        return await run
    finally:
        await _stop(run)


async def follow(start: Starter) -> AsyncIterator[Event]:
    """Leaving the stream stops the run."""
    try:
        run = start()
    except PlaitError as error:
        yield unstarted(error)
        return
    try:
        async for event in run.events():
            yield event
    finally:
        await _stop(run)


def block(start: Starter) -> Result:
    """Runs on a loop of Plait's own, so it works in notebooks and reuses its connections."""
    if threading.current_thread().name == _THREAD_NAME:
        raise RuntimeError("Inside an async tool, use `await flow.arun(…)` in place of `run`.")
    loop = _background_loop(os.getpid())
    started: Future[asyncio.Task[Result]] = Future()
    ended = threading.Event()

    def begin() -> None:
        task = loop.create_task(finish(start))
        task.add_done_callback(lambda _: ended.set())
        started.set_result(task)

    loop.call_soon_threadsafe(begin)
    try:
        ended.wait()
    except KeyboardInterrupt:
        loop.call_soon_threadsafe(started.result().cancel)
        ended.wait()
        raise
    return started.result().result()


async def _stop(run: Run) -> None:
    if run.result.status == "running":
        run.stop()
        await run


@cache
def _background_loop(pid: int) -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    leaving = asyncio.Event()

    def serve() -> None:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(leaving.wait())

    thread = threading.Thread(target=serve, name=_THREAD_NAME, daemon=True)
    thread.start()

    @atexit.register
    def leave() -> None:
        if os.getpid() == pid:
            loop.call_soon_threadsafe(leaving.set)
            thread.join()

    return loop
