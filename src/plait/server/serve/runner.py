"""Where accepted runs are driven. This one drives them here; a subclass can hand them on."""

import asyncio
from collections.abc import Callable

from plait.api.stored import StoredRun
from plait.api.tracing import traced
from plait.engine import Options
from plait.engine.events import Event, RunEnd
from plait.engine.outcome import Decision
from plait.engine.run import Run
from plait.engine.sparks import finish_sparks
from plait.flow.bundle import Bundle
from plait.server.runs.hub import RunHub
from plait.server.serve.logs import log
from plait.store import runs, served
from plait.store.database import StoreError, database
from plait.support.errors import Refused

# A run that kills its server must not do so for ever.
_MOST_CRASHES = 5
# A run that another process drives is heard through the store.
_POLL_SECONDS = 0.1


class Runner:
    def __init__(self) -> None:
        self.hub = RunHub()
        """Readers hear a run that is live in it at once, and any other through the store."""
        self._driven: set[Run] = set()
        self._stuck: set[str] = set()

    def check(self) -> None:
        """Raises if no run could be started just now."""

    def asking(self) -> set[str]:
        """The runs that may have a question, though they are under way."""
        return {run.id for run in self._driven if run.people.waiting}

    def follow(self, run_id: str) -> None:
        """Someone wants this run's text as it comes."""

    async def news_of(self, run_id: str, *, end: bool) -> None:
        """Until another process may have written more of the run; or with `end`, ended it."""
        await asyncio.sleep(_POLL_SECONDS)

    async def start(self, bundle: Bundle, options: Options, accept: Callable[[str], bool]) -> None:
        """Record a run, and drive it if `accept`, given its id, says that it is still wanted."""
        run, wanted = traced(Run(bundle, options)), False
        try:
            wanted = accept(run.id)
        finally:
            if wanted:
                self.hub.start(lambda: run)
                self._watch(run.id)
            else:
                run.stop()

    async def answer(self, run_id: str, approval: str | None, decision: Decision) -> None:
        await self.hub.answer(run_id, approval, decision)
        self._watch(run_id)

    async def stop(self, run_id: str) -> None:
        served.set_suspended(database(), run_id, False)
        if runs.find_run(database(), run_id).status in ("interrupted", "waiting"):
            await self._end_at_rest(run_id)
        else:
            await self.hub.stop(run_id)

    async def recover(self) -> None:
        """Go on with the runs that a server left unfinished. It is called every few seconds."""
        for run_id in served.abandoned(database()):
            if run_id not in self._stuck:
                await self._resume(run_id)

    async def finish(self) -> None:
        """Wait for what this process drives."""
        while self._driven:
            await next(iter(self._driven))
        await finish_sparks()

    async def suspend(self) -> None:
        """Stop what this process drives, and leave it for `recover`."""
        left = [run for run in self._driven if not run.ending]
        for run in left:
            try:
                served.set_suspended(database(), run.id, True)
                log("run_suspended", run=run.id)
            except StoreError as error:  # With no end on record, it goes on as after a crash.
                run.journal.lose(error)
        await self.hub.stop_all()

    async def _resume(self, run_id: str) -> None:
        db = database()
        status = runs.find_run(db, run_id).status
        if run_id not in served.abandoned(db, run_id):  # Another server may have been quicker.
            return
        try:
            self.hub.resume(run_id, {})
        except Refused as refusal:
            if runs.find_run(db, run_id).status == status:
                self._stuck.add(run_id)
                log("run_stuck", "error", run=run_id, error=str(refusal))
            return
        run = self._watch(run_id)
        served.set_suspended(db, run_id, False)
        log("run_resumed", run=run_id)
        if run and status == "interrupted" and served.count_crash(db, run_id) > _MOST_CRASHES:
            run.cut_short("failed", f"It lost its server or store over {_MOST_CRASHES} times.")
        await asyncio.sleep(0)

    async def _end_at_rest(self, run_id: str) -> None:
        """Unlike a resume, this works when the flow's model or project is gone."""
        run = Run(*StoredRun(run_id).beginnings(), resuming=run_id)
        run.stop()
        await run
        log_end(run)

    def _watch(self, run_id: str) -> Run | None:
        run = self.hub.live(run_id)
        if run is None or run in self._driven:
            return run

        def notice_end(event: Event) -> None:
            if type(event) is RunEnd:
                self._driven.discard(run)
                log_end(run)

        self._driven.add(run)
        run.listeners.append(notice_end)
        return run


def log_end(run: Run) -> None:
    if run.journal.error:  # The store has no end, so the run will be taken up again.
        log("run_left", "warning", run=run.id, error=str(run.journal.error))
        return
    result = run.result
    log(
        "run_end",
        "error" if result.status == "failed" else "info",
        run=run.id,
        flow=run.options.identity,
        account=run.options.account,
        status=result.status,
        reason=result.reason,
        error=result.error,
        seconds=round(run.seconds, 4),
        usage=result.usage,
    )
