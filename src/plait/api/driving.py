"""Sees a run through for a caller, who may be asynchronous or not."""

import asyncio
import atexit
import os
import threading
from collections.abc import AsyncIterator, Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from typing import Any, TypeVar

from plait.engine.events import Event
from plait.engine.result import Result, unstarted
from plait.engine.run import Run
from plait.engine.sparks import finish_sparks
from plait.support.errors import PlaitError

T = TypeVar("T")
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
    return wait_for(partial(finish, start))


def wait_for(work: Callable[[], Coroutine[Any, Any, T]]) -> T:
    """Runs on a loop of Plait's own, so it works in notebooks and reuses its connections."""
    if threading.current_thread().name == _THREAD_NAME:
        raise RuntimeError("Inside an async tool, use `await flow.arun(…)` in place of `run`.")
    loop = _background_loop(os.getpid())
    started: Future[asyncio.Task[T]] = Future()
    ended = threading.Event()

    def begin() -> None:
        task = loop.create_task(work())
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

    def let_sparks_finish() -> None:
        if os.getpid() == pid:
            with suppress(KeyboardInterrupt):
                wait_for(finish_sparks)

    # Looking up a host needs the thread pool, which is shut before `atexit` has its turn. The
    # pool uses this earlier hook, whose functions run last to first.
    import_module("concurrent.futures.thread")
    with suppress(RuntimeError):  # The program is ending already.
        threading._register_atexit(let_sparks_finish)  # type: ignore[attr-defined]

    @atexit.register
    def leave() -> None:
        if os.getpid() == pid:
            loop.call_soon_threadsafe(leaving.set)
            thread.join()

    return loop
