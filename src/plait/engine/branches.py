"""Runs work concurrently. All of a run's concurrency comes through here.

That is how the run knows when every branch is waiting for a person.
"""

import asyncio
from collections.abc import Awaitable, Callable
from heapq import heappop
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from plait.engine.run import Run

# Workers start a few at a time: quick jobs then share a task, and Stop is never kept waiting.
_MOST_STARTING = 32


class Branches:
    """Calls `work` on the numbers in the heap `ready`, lowest first. `work` may push more."""

    def __init__(
        self,
        run: "Run",
        ready: list[int],
        work: Callable[[int], Awaitable[None]],
        limit: int | None,
    ) -> None:
        self._run = run
        self._ready = ready
        self._work = work
        self._limit = limit
        self._workers: set[asyncio.Task[None]] = set()
        self._starting = 0
        self._extra = 0  # The first worker stands in for the caller, who only waits.
        self._over: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    async def finish(self) -> None:
        """Return when nothing is left. A failure cancels the other branches and is raised."""
        while len(self._ready) == 1:
            await self._work(self._ready.pop())
        if not self._ready:
            return
        self._hire()
        try:
            await self._over
        finally:
            for worker in self._workers:
                worker.cancel()
            if self._workers:
                await asyncio.wait(self._workers)
            self._run.active -= self._extra

    def _hire(self) -> None:
        wanted = min(len(self._ready), _MOST_STARTING) - self._starting
        if self._limit is not None:
            wanted = min(wanted, self._limit - len(self._workers))
        for _ in range(wanted):
            if self._workers:
                self._extra += 1
                self._run.active += 1
            self._starting += 1
            self._workers.add(asyncio.create_task(self._serve()))

    async def _serve(self) -> None:
        self._starting -= 1
        try:
            while self._ready and not self._over.done():
                number = heappop(self._ready)
                self._hire()
                await self._work(number)
        except (Exception, asyncio.CancelledError) as error:
            if not self._over.done():
                self._over.set_exception(error)
        if self._over.done():
            return
        self._workers.discard(asyncio.current_task())
        if self._workers:
            self._extra -= 1
            self._run.branch_paused()
        else:
            self._over.set_result(None)
