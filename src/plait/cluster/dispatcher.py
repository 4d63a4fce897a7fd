"""What a server does with runs when workers drive them."""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress
from weakref import WeakValueDictionary

from plait.cluster import records
from plait.cluster.news import News
from plait.cluster.questions import open_questions
from plait.cluster.temporal import Temporal
from plait.engine import Options
from plait.engine.journal import History, encode
from plait.engine.outcome import Decision
from plait.engine.result import Result
from plait.flow.bundle import Bundle
from plait.server.endpoints import Conflict
from plait.server.runs.hub import RunHub
from plait.server.serve.errors import reject
from plait.server.serve.logs import log
from plait.server.serve.runner import Runner
from plait.store import orders, served, stops
from plait.store.database import Database, database
from plait.store.orders import Order
from plait.store.pages import ENDED, announcement
from plait.support.errors import Problem

_SECONDS_FOR_A_WORKER_TO_STOP = 3
# News is never missed while the connection lasts. Looking anyway notices one that is dead.
_SECONDS_BETWEEN_LOOKS = 10


class _StoredRuns(RunHub):
    """It drives none."""

    def read(self, run_id: str) -> Result:
        db = database()
        events = History.read(db, run_id).events
        result = Result.of(events)
        questions = open_questions(db, run_id, events)
        result.run, result.approvals = run_id, [q.approval for q in questions if not q.decision]
        return result


class Dispatcher(Runner):
    def __init__(self, temporal: Temporal) -> None:
        super().__init__()
        self.hub = _StoredRuns()
        self.news = News(self._hear, self._wake_all)
        self._temporal = temporal
        self._awaited: WeakValueDictionary[tuple[str, bool], asyncio.Event] = WeakValueDictionary()

    def check(self) -> None:
        if self._temporal.fault:
            remedy = "Try again later. The server's log has the cause."
            raise reject(503, "unavailable", "The server cannot start runs now.", remedy, wait=5)

    async def start(self, bundle: Bundle, options: Options, accept: Callable[[str], bool]) -> None:
        self.check()
        db, order = database(), Order.new(os.urandom(8).hex())
        statements = records.opening(order, bundle, options)
        with db.transaction(alone=False):
            if not accept(order.run):
                return
            db.commit(statements)
        self._temporal.send(order)

    async def answer(self, run_id: str, approval: str | None, decision: Decision) -> None:
        db = database()
        with db.transaction(alone=False):
            status, _ = orders.lock_run(db, run_id)
            asked = [
                orders.answering(run_id, question.asked, encode(decision))
                for question in open_questions(db, run_id, History.read(db, run_id).events)
                if not question.decision and approval in (None, question.approval.id)
            ]
            if not asked:
                raise Conflict(Problem("That question is not waiting."))
            db.commit([*asked, announcement(run_id, orders.CHANGED)])
            if status == "waiting":
                self._hand_on(db, run_id)

    async def stop(self, run_id: str) -> None:
        """Its worker is asked first, as it can keep the text so far."""
        db = database()
        served.set_suspended(db, run_id, False)
        stops.request_stop(db, run_id)
        with suppress(TimeoutError):
            async with asyncio.timeout(_SECONDS_FOR_A_WORKER_TO_STOP):
                while orders.lock_run(db, run_id)[0] == "running" and orders.is_taken(db, run_id):
                    await self.news_of(run_id, end=True)
        records.end_run(db, run_id, "stopped")
        stops.withdraw_stop(db, run_id)

    async def recover(self) -> None:
        """Runs that some other process took on, such as `plait approve`, and left unfinished."""
        db = database()
        for run_id in served.abandoned(db):
            with db.transaction(alone=False):
                orders.lock_run(db, run_id)
                if served.abandoned(db, run_id):
                    served.set_suspended(db, run_id, False)
                    self._hand_on(db, run_id)
                    log("run_resumed", run=run_id)

    async def suspend(self) -> None:
        self._wake_all()

    def asking(self) -> set[str]:
        return orders.asking(database())

    def follow(self, run_id: str) -> None:
        orders.follow(database(), run_id)

    async def news_of(self, run_id: str, *, end: bool) -> None:
        heard = self._awaited.setdefault((run_id, end), asyncio.Event())
        with suppress(TimeoutError):
            async with asyncio.timeout(_SECONDS_BETWEEN_LOOKS):
                await heard.wait()

    def _hand_on(self, db: Database, run_id: str) -> None:
        """Inside a transaction. The order is sent once the loop goes on, so after the commit."""
        order = Order.new(run_id)
        db.commit([*orders.reopening(order), orders.placing(order)])
        self._temporal.send(order)

    def _hear(self, run_id: str, topic: str) -> None:
        for end in {False, topic == ENDED}:
            if heard := self._awaited.pop((run_id, end), None):
                heard.set()

    def _wake_all(self) -> None:
        while self._awaited:
            self._awaited.popitem()[1].set()
