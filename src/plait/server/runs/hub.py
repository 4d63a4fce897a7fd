"""The runs that this process drives. They belong to no connection, and outlive any."""

import asyncio
import time
from collections.abc import Callable

from msgspec.structs import replace

from plait.api.options import ResumeOptions
from plait.api.stored import StoredRun, find_run
from plait.engine.events import Event, RunEnd
from plait.engine.outcome import Decision
from plait.engine.result import Result, unstarted
from plait.engine.run import Run
from plait.server.endpoints import Conflict, Missing
from plait.support.errors import Problem, Refused, shorten
from plait.support.threads import in_thread

_MOST_KEYS = 10_000
_SECONDS_TO_ASK_AGAIN = 10


class RunHub:
    def __init__(self) -> None:
        self.watchers: set[Callable[[], None]] = set()
        """Called when a run starts, goes on or ends."""
        self._live: dict[str, Run] = {}
        self._keys: dict[str, str | None] = {}

    def live(self, run_id: str) -> Run | None:
        return self._live.get(run_id)

    def start(self, launch: Callable[[], Run], key: str | None = None) -> Result:
        """A `key` starts one run at most, and none if it was stopped beforehand."""
        if key in self._keys:
            run_id = self._keys[key]
            return self.read(run_id) if run_id else Result(status="stopped")
        try:
            run = self._adopt(launch())
        except Refused as refusal:
            return Result.of([unstarted(refusal)])
        if key:
            self._remember(key, run.id)
        return run.result

    def read(self, run_id: str) -> Result:
        run = self.live(run_id)
        if run is None:
            return stored_run(run_id).result()
        return replace(run.result, approvals=run.people.waiting)

    async def stop(self, run_id: str) -> Result:
        if run := self.live(run_id):
            run.stop()
            return await run
        result = self.read(run_id)
        if result.status == "running":
            return await in_thread(stored_run(run_id).stop)
        if result.status == "waiting":  # Going on and stopping at once records the end.
            return await self.stop(self._adopt(stored_run(run_id).start()).id)
        return result

    async def stop_key(self, key: str) -> Result:
        """Stop what this key started, or else what it is about to start."""
        if run_id := self._keys.get(key):
            return await self.stop(run_id)
        self._remember(key, None)
        return Result(status="stopped")

    def resume(self, run_id: str, options: ResumeOptions) -> Result:
        return self._adopt(stored_run(run_id).start(**options)).result

    async def answer(self, run_id: str, approval: str | None, decision: Decision) -> Result:
        """Answer one question, or all that wait, and let the run go on."""
        patience = time.monotonic() + _SECONDS_TO_ASK_AGAIN
        while run := self.live(run_id):
            if run.ending:  # It has only just begun to wait, or to stop.
                await run
                continue
            asked = [approval] if approval else [each.id for each in run.people.waiting]
            if [each for each in asked if run.people.answer(each, decision)]:
                return run.result
            if not _waited_for(run, approval) or time.monotonic() > patience:
                raise Conflict(Problem("That question is not waiting.", "It may have an answer."))
            await asyncio.sleep(0.01)
        stored = stored_run(run_id)
        return self._adopt(stored.start(stored.answers(approval, decision))).result

    async def stop_all(self) -> None:
        """One that has just begun to wait is left waiting."""
        runs = list(self._live.values())
        for run in runs:
            run.stop()
        await asyncio.gather(*runs)

    def _adopt(self, run: Run) -> Run:
        def notice_end(event: Event) -> None:
            if type(event) is RunEnd:
                del self._live[run.id]
                self.tell_watchers()

        self._live[run.id] = run
        run.listeners.append(notice_end)
        run.spark_listeners.append(self._adopt)
        self.tell_watchers()
        return run

    def tell_watchers(self) -> None:
        for watcher in self.watchers:
            watcher()

    def _remember(self, key: str, run_id: str | None) -> None:
        self._keys[key] = run_id
        if len(self._keys) > _MOST_KEYS:
            del self._keys[next(iter(self._keys))]


def _waited_for(run: Run, approval: str | None) -> bool:
    """A run that another answer has just resumed takes a moment to reach this question again."""
    ends = [event for event in run.journal.history.events[-1:] if type(event) is RunEnd]
    return any(each.id == approval for end in ends for each in end.approvals)


def stored_run(run_id: str) -> StoredRun:
    try:
        stored = find_run(run_id)
    except Refused:
        stored = None
    if stored is None or stored.id != run_id:
        raise Missing(Problem(f"There is no run '{shorten(run_id)}'.", "Give its whole id."))
    return stored
