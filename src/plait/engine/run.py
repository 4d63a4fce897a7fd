"""One run under way: it drives the graph, numbers the events, and decides how things ended."""

import asyncio
import os
import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Generator, Mapping, Sequence
from typing import Any

import msgspec

from plait.engine.budget import Ceiling
from plait.engine.context import Context
from plait.engine.credits import credits_of
from plait.engine.data import Output, Piece
from plait.engine.events import Event, NodeEnd, Progress, RunEnd, RunStart, ToolEnd
from plait.engine.journal import History, Journal, Step, encode
from plait.engine.listing import Listing
from plait.engine.options import Options
from plait.engine.outcome import Approval, Decision, NodeFailed, Status
from plait.engine.people import Asker, People
from plait.engine.playback import Playback
from plait.engine.result import Result
from plait.engine.scheduler import Schedule
from plait.engine.sparks import Errand
from plait.flow.bundle import Bundle
from plait.store import sessions, sparks, stops
from plait.store.database import StoreError, database
from plait.store.pages import Writer, writer
from plait.support.errors import describe

Listener = Callable[[Event], None]

# Nodes that never wait would otherwise keep the loop, and so Stop, to themselves.
_ACTIVATIONS_PER_TURN = 200
_FORFEITED = "!forfeited"


class Run:
    """Starts at once on the running loop. Await it for the `Result`."""

    def __init__(
        self,
        bundle: Bundle,
        options: Options,
        *,
        resuming: str | None = None,
        asker: Asker | None = None,
        answers: Mapping[str, Decision] | None = None,
        inherited: Sequence[Step] = (),
        playback: Playback | None = None,
        claimed: History | None = None,
    ) -> None:
        """`claimed` is the history of the run that is `resuming`, if the caller has taken it."""
        self.id = resuming or (playback.run_id if playback else os.urandom(8).hex())
        self.playback = playback
        self.bundle = bundle
        self.options = options
        self.listeners: list[Listener] = []
        self.spark_listeners: list[Callable[[Run], object]] = []
        """Each is given the sparks that this run starts."""
        self.send_spark: Callable[[str, Options, Sequence[Step]], str] | None = None
        """Has another process run a spark, given its id, options and permits. Returns the run."""
        self.turns: sessions.NewTurns = {}
        """They join their sessions when the run ends with an answer."""
        self.people = People(self, asker, dict(answers or {}))
        self.active = 1
        """How many branches can go on without a person."""
        self.ending: Status | None = None
        """Why the run is being cut short."""
        self._error: str | None = None
        self._listener_error: Exception | None = None
        self._approvals: list[Approval] = []
        self._activations = 0
        self._driving = False
        self._began = time.time()
        self.seconds = 0.0
        """How long this process drove the run, once it has ended."""
        self._credits = None if playback else credits_of(options.payer)
        self._listing = None if playback else Listing(database(), self.id, bundle, options)
        try:
            self.journal = self._open_journal(resuming is not None, claimed)
            self._recall(self.journal.history)
            self.budget = self._open_budget(resuming is not None)
        except StoreError:
            self._give_up()
            raise
        if inherited:
            self.journal.inherit(inherited)
        resumed = resuming is not None and (claimed is None or bool(claimed.events))
        self._task = asyncio.create_task(self._drive(resumed))
        _under_way.add(self._task)
        self._task.add_done_callback(_under_way.discard)

    def __await__(self) -> Generator[Any, None, Result]:
        return self._wait().__await__()

    async def _wait(self) -> Result:
        await asyncio.wait([self._task])  # Unlike awaiting the task, this never cancels it.
        return self.result if self._task.cancelled() else self._task.result()

    def stop(self) -> None:
        self.cut_short("stopped")

    def cut_short(self, status: Status, error: str | None = None) -> None:
        if self.ending is None:
            self.ending, self._error = status, error
            if self._driving:
                self._task.cancel()

    def events(self) -> AsyncIterator[Event]:
        """Every event from this moment to `run_end`."""
        queue: deque[Event] = deque()
        arrived = asyncio.Event()

        def listen(event: Event) -> None:
            queue.append(event)
            arrived.set()

        async def follow() -> AsyncIterator[Event]:
            try:
                while queue or self.result.status == "running":
                    await arrived.wait()
                    while queue:
                        yield queue.popleft()
                    arrived.clear()
            finally:
                self.listeners.remove(listen)

        self.listeners.append(listen)
        return follow()

    def emit(self, event: Event) -> None:
        self._stamp(event)
        if type(event) is not Progress:
            self.journal.note(event)
        self._publish(event)

    def has_told(self, event: Event) -> bool:
        return bool(self._told) and encode(event) in self._told

    def branch_paused(self) -> None:
        self.active -= 1
        if self.active or self.ending:
            return
        if self.playback:
            self.playback.all_parked(self)
        else:
            self._approvals = self.people.waiting
            self.cut_short("waiting")

    async def breathe(self) -> None:
        self._activations += 1
        if self.ending or not self._activations % _ACTIVATIONS_PER_TURN:
            await asyncio.sleep(0)

    def _open_journal(self, resuming: bool, history: History | None) -> Journal:
        listing = self._listing
        if listing is None:
            return Journal(Writer(None), self.id, History(), self._lose_journal)
        if history is None:
            history = listing.claim() if resuming else listing.open()
        stops.watch(listing.db, self.id, self.stop)
        return Journal(writer(listing.db), self.id, history, self._lose_journal)

    def _give_up(self) -> None:
        if self._listing:
            stops.unwatch(self.id)
            self._listing.give_up()

    def _open_budget(self, resuming: bool) -> Ceiling | None:
        if self.options.budget is None:
            return None
        usage = self.result.usage
        budget = Ceiling("budget", self.options.budget, lambda: usage.cost_usd or 0)
        if resuming:
            budget.set_aside = sparks.dollars_taken(database(), self.id)
        step = self.journal.history.steps.get(_FORFEITED)
        budget.forfeited = float(bytes(step.result)) if step and step.state == "done" else 0
        budget.on_forfeit = lambda: self.journal.record(_FORFEITED, "", budget.forfeited)
        return budget

    def _lose_journal(self, error: Exception) -> None:
        self.cut_short("failed", str(error))
        self.ending, self._error = "failed", str(error)

    def _recall(self, history: History) -> None:
        """Learn what was told before a resume, so that it is not told twice."""
        events = history.events
        self.result = Result.of(events)
        self._was_done = self.result.status == "done"
        self.result.run, self.result.status = self.id, "running"
        self._seq = history.last_seq
        self._told = {encode(msgspec.structs.replace(event, seq=0, at=0)) for event in events}
        self.earlier_ends = {event.path: event for event in events if type(event) is NodeEnd}
        self.earlier_calls = {event.call for event in events if type(event) is ToolEnd}

    async def _drive(self, resumed: bool) -> Result:
        options, graph = self.options, self.bundle.graph
        root = Context(self, graph, None, "", "")
        if self.budget:
            root.ceilings = (self.budget,)
        if self._credits:
            root.ceilings += (self._credits,)
        message = Piece(options.message, "Message", attachments=options.attachments)
        spark = options.spark
        schedule = Errand(root, spark.agent, message) if spark else Schedule(root, graph, message)
        self.emit(RunStart(self.id, options.message, resumed))
        status: Status = "stopped"
        try:
            if not self.ending:
                self._driving = True
                await schedule.finish()
                status = "limit" if root.limit else "done"
        except asyncio.CancelledError:
            pass  # Stop, a wait, or the loop's shutdown: the journal is closed all the same.
        except Exception as error:
            status = "failed"
            self._error = str(error) if isinstance(error, NodeFailed) else describe(error)
            if root.limit:
                self._error += f" (Text may have been cut short by the {root.limit} limit.)"
        self._driving = False
        self._close(self.ending or status, root, schedule.result())
        if self._listener_error:
            raise self._listener_error
        return self.result

    def _close(self, status: Status, root: Context, output: Output) -> None:
        cut_short = status in ("stopped", "waiting")
        end = RunEnd(
            status,
            root.text_so_far(self.options.served) if cut_short else output.text,
            self.result.usage,
            reason=root.limit if status == "limit" else None,
            error=self._error,
            approvals=self._approvals,
            data=output.ports.get("data") if output.ports else None,
        )
        self._stamp(end)
        self.seconds = end.at - self._began
        self.journal.note(end)
        if self._listing:
            stops.unwatch(self.id)
            answered = status in ("done", "limit") and not self._was_done
            self.journal.commit(*self._listing.closing(end, self.turns if answered else {}))
        if self.journal.error:
            self._give_up()
        if self.ending == "failed":  # The commit itself may just have failed.
            end.status, end.reason, end.error = "failed", None, self._error
        self._publish(end)

    def _stamp(self, event: Event) -> None:
        self._seq = event.seq = self._seq + 1
        event.at = time.time()

    def _publish(self, event: Event) -> None:
        self.result.absorb(event)
        for listen in self.listeners:
            try:
                listen(event)
            except Exception as error:  # Such as a full disk under the output: no node's fault.
                self._listener_error = self._listener_error or error
                self.stop()


# The loop holds its tasks only weakly.
_under_way: set["asyncio.Task[Result]"] = set()
