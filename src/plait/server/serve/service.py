"""The one way in for every interface: callers, flows, limits and runs.

    caller = service.authenticate(request.headers)
    body = await read_body(request, caller)                 # transport.py
    run = await service.start(caller, Order(flow="helper", message="Hello"))
    view = await while_connected(request, service.wait(caller, run))
    async for id, event in service.follow(caller, run): ...  # see public.py

What it returns is safe to show the caller. Pass whatever it raises through `errors.rejection`.
"""

import asyncio
import time
from collections.abc import AsyncGenerator, Callable, Coroutine, Mapping
from contextlib import aclosing, closing, suppress
from itertools import islice
from pathlib import Path
from typing import Any, cast

from msgspec import structs

from plait.api.options import RunOptions, read_options
from plait.engine.journal import fingerprint
from plait.engine.outcome import Decision
from plait.engine.result import Result
from plait.server.endpoints import Conflict
from plait.server.runs.following import Follower
from plait.server.serve.callers import TRIGGER, Caller, admit, admit_message
from plait.server.serve.errors import Rejected, reject
from plait.server.serve.logs import calling, log
from plait.server.serve.order import Order, options_for
from plait.server.serve.public import Narrator, RunStatus, RunView, Told, view_of
from plait.server.serve.runner import Runner
from plait.server.serve.shelf import ServedFlow, Shelf
from plait.store import served
from plait.store.database import StoreUnavailable, database
from plait.store.served import ServedRun
from plait.support.errors import Problem, Refused, shorten

_BATCH_SECONDS = 0.02
_SECONDS_TO_SIT_OUT_AN_OUTAGE = 30
_SECONDS_BETWEEN_TRIES = 0.5


class Service:
    def __init__(self, folder: Path, grants: RunOptions, runner: Runner) -> None:
        """`grants` holds the operator's `allow` and `project`."""
        problems: list[Problem] = []
        self._granted = read_options("", grants, problems)
        if problems:
            raise Refused(*problems)
        self.shelf = Shelf(folder, grants)
        self.runner = runner
        self.background: list[Callable[[], Coroutine[Any, Any, None]]] = []
        """Each is run as a task from when the server starts until it has drained."""
        self.draining = False
        self.closed = False

    def authenticate(self, headers: Mapping[str, str], *, visitors: bool = False) -> Caller:
        """Call it once a request: it counts towards the rate. `visitors` admits chat links."""
        caller = admit(headers.get("authorization", ""), visitors)
        calling.set(caller.owner)
        return caller

    def flows(self, caller: Caller) -> list[ServedFlow]:
        return [flow for name, flow in sorted(self.shelf.flows.items()) if caller.may_use(name)]

    def flow(self, caller: Caller, name: str) -> ServedFlow:
        if (flow := self.shelf.flows.get(name)) and caller.may_use(name):
            return flow
        cause = f"No flow '{shorten(name)}' is served here."
        raise reject(404, "unknown_flow", cause, "GET /api/flows lists them.")

    async def start(self, caller: Caller, order: Order, key: str | None = None) -> str:
        """The run's id. The run belongs to no connection. An idempotency `key` starts one run."""
        # A trigger's key names an event, which stays the same whatever is edited meanwhile.
        db, request = database(), fingerprint(order) if key and caller is not TRIGGER else None
        if key and (earlier := self._started_by(caller, key, request)):
            return earlier
        flow = self.flow(caller, order.flow)
        options = options_for(order, caller, flow, self._granted)
        self._make_room(caller)
        record = ServedRun("", caller.owner, flow.name, options.session, time.time())
        record.request = request

        def accept(run_id: str) -> bool:
            record.run = run_id
            return served.accept(db, record, caller.account.name, key)

        await self.runner.start(flow.bundle, options, accept)
        return (key and self._started_by(caller, key, request)) or record.run

    def read(self, caller: Caller, run_id: str) -> RunView:
        return self._view(caller, self._find(caller, run_id))

    async def wait(self, caller: Caller, run_id: str) -> RunView:
        """Until the run has an outcome, which may be `waiting`. Cancelling it leaves the run be."""
        while True:
            try:
                return await self._outcome(caller, run_id)
            except StoreUnavailable as error:
                await self._sit_out(error, run_id)

    def follow(self, caller: Caller, run_id: str, after: str = "") -> AsyncGenerator[Told, None]:
        """The run's public events up to `Ended`, from its start or `after` an event's id.

        If the server shuts down first, the stream raises a 503. Leaving it leaves the run be.
        """
        self._find(caller, run_id)
        return self._follow(caller, run_id, after)

    async def stop(self, caller: Caller, run_id: str) -> RunView:
        """Returns once the run has ended. Stopping one that has changes nothing."""
        if self._find(caller, run_id).status in ("running", "waiting"):
            await self.runner.stop(run_id)
        return self.read(caller, run_id)

    def approvals(self, caller: Caller, after: str | None, limit: int) -> list[RunView]:
        """Every account's runs that have a question for a person, oldest first."""
        self._check_approver(caller)
        since = self._find(caller, after, anyones=True).accepted if after else 0
        asking = self.runner.asking()
        views = (
            self._view(caller, record)
            for record in served.unfinished(database(), since)
            if record.status == "waiting" or record.run in asking
        )
        return list(islice((view for view in views if view.approvals), limit))

    async def answer(
        self, caller: Caller, run_id: str, approval: str | None, approved: bool, text: str | None
    ) -> RunView:
        """Answer one question of any account's run, or all of them. It holds for that call only."""
        self._check_approver(caller)
        record = self._find(caller, run_id, anyones=True)
        self.check_accepting()
        asked = [each.id for each in self._view(caller, record).approvals]
        cause = "That question is not waiting." if approval else "The run has no question."
        not_waiting = reject(409, "not_waiting", cause, "It may have an answer already.")
        if not asked or approval not in (None, *asked):
            raise not_waiting
        try:
            await self.runner.answer(run_id, approval, Decision(approved, text))
        except Conflict:
            raise not_waiting from None
        return self._view(caller, self._find(caller, run_id, anyones=True))

    def check_accepting(self) -> None:
        if self.draining:
            raise reject(503, "draining", "The server is shutting down.", "Try again.", wait=1)

    def _started_by(self, caller: Caller, key: str, request: str | None) -> str | None:
        earlier = served.find_by_key(database(), caller.owner, key)
        if earlier and earlier.request != request:
            cause = "This idempotency key was used for a different request."
            raise reject(409, "key_reused", cause, "Give each request a key of its own.")
        return earlier.run if earlier else None

    def _make_room(self, caller: Caller) -> None:
        self.check_accepting()
        account = caller.account
        if served.count_under_way(database(), account.name) >= account.max_runs:
            cause = f"The limit of {account.max_runs:,} runs under way has been reached."
            raise reject(429, "too_many_runs", cause, "Wait for one to end.", wait=1)
        admit_message(caller)

    def _find(self, caller: Caller, run_id: str, *, anyones: bool = False) -> ServedRun:
        record = served.find(database(), run_id) if run_id.isalnum() else None
        if record is None or not (anyones or record.owner == caller.owner):
            cause = f"There is no run '{shorten(run_id)}'."
            raise reject(404, "unknown_run", cause, "GET /api/runs lists yours.")
        return record

    def _view(self, caller: Caller, record: ServedRun, result: Result | None = None) -> RunView:
        owns, status = record.owner == caller.owner, cast(RunStatus, record.status)
        session = record.session if owns else None
        view = RunView(run=record.run, flow=record.flow, session=session, status=status)
        result = result or self.runner.hub.read(record.run)
        return view_of(view, result, owns=owns, approves=caller.approves)

    async def _outcome(self, caller: Caller, run_id: str) -> RunView:
        while (record := self._find(caller, run_id)).status == "running":
            self._check_open(run_id)
            if (live := self.runner.hub.live(run_id)) is None:
                await self.runner.news_of(run_id, end=True)
            elif (result := await live).status == "done":  # Nothing can reopen it.
                return self._view(caller, structs.replace(record, status="done"), result)
        return self._view(caller, record)

    async def _follow(self, caller: Caller, run_id: str, after: str) -> AsyncGenerator[Told, None]:
        while True:
            try:
                async with aclosing(self._narrate(caller, run_id, Narrator(after))) as events:
                    async for told in events:
                        after = told.id
                        yield told
                return
            except StoreUnavailable as error:
                await self._sit_out(error, run_id)

    async def _sit_out(self, outage: StoreUnavailable, run_id: str) -> None:
        """Until the store is back. A caller who was sent away would start the run again."""
        patience = time.monotonic() + _SECONDS_TO_SIT_OUT_AN_OUTAGE
        while time.monotonic() < patience:
            await asyncio.sleep(_SECONDS_BETWEEN_TRIES)
            self._check_open(run_id)
            with suppress(StoreUnavailable):
                served.find(database(), run_id)
                return
        log("unavailable", "error", run=run_id, error=str(outage))
        raise _ask_again(run_id, "unavailable", "The server cannot reach its store.")

    async def _narrate(
        self, caller: Caller, run_id: str, narrator: Narrator
    ) -> AsyncGenerator[Told, None]:
        woken, hub, status = asyncio.Event(), self.runner.hub, "running"
        self.runner.follow(run_id)
        with closing(Follower(hub, run_id, "", woken.set)) as follower:
            while True:
                woken.clear()
                if batch := follower.take():
                    status = batch.status
                    for told in narrator.tell(batch.events):
                        yield told
                    if status == "running":
                        await asyncio.sleep(_BATCH_SECONDS)
                        continue
                if status != "running" and (record := self._find(caller, run_id)).status == status:
                    for told in narrator.finish(self._view(caller, record)):
                        yield told
                    return
                self._check_open(run_id)
                if hub.live(run_id):
                    await woken.wait()
                else:
                    await self.runner.news_of(run_id, end=False)

    def _check_approver(self, caller: Caller) -> None:
        if not caller.approves:
            remedy = "The operator can make it one, with `plait accounts set NAME --approver`."
            raise reject(403, "not_an_approver", "This account is not an approver.", remedy)

    def _check_open(self, run_id: str) -> None:
        if self.closed:
            raise _ask_again(run_id, "draining", "The server is shutting down.")


def _ask_again(run_id: str, code: str, cause: str) -> Rejected:
    return reject(503, code, cause, f"Run {run_id} will go on: ask for it again.", wait=1)
