"""The activity: one attempt to drive a run from its journal to an outcome."""

import asyncio
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from temporalio import activity

from plait.api.stored import StoredRun
from plait.api.tracing import traced
from plait.cluster import records
from plait.cluster.questions import decisions
from plait.cluster.temporal import Temporal, try_again
from plait.cluster.workflows import DRIVE
from plait.engine import Options
from plait.engine.events import ApprovalRequest, Event, RunEnd
from plait.engine.journal import History, Step
from plait.engine.preflight import setup_problems
from plait.engine.result import Result
from plait.engine.run import Run
from plait.flow.bundle import Bundle
from plait.server.serve.logs import log, log_fault
from plait.server.serve.runner import log_end
from plait.store import orders, sparks, stops
from plait.store.database import StoreError, database
from plait.store.orders import Order
from plait.store.retries import insist
from plait.support.errors import Problem, Refused
from plait.tools.spark import deny, report

HEARTBEAT_SECONDS = 1

# A run that kills its worker must not do so for ever.
_MOST_ATTEMPTS = 20


class Driver:
    def __init__(self, temporal: Temporal) -> None:
        self._temporal = temporal
        self._live: dict[str, tuple[Run, Order]] = {}

    @activity.defn(name=DRIVE)
    async def drive(self, order_id: str) -> None:
        """Raising has Temporal try again, on any worker. The cause stays out of its history."""
        try:
            while order := orders.find(database(), order_id):
                if not await self._see_through(order):
                    return
            return
        except StoreError as error:
            log("run_left", "warning", order=order_id, error=str(error))
        except Exception as error:
            log_fault("fault", error, order=order_id)
        raise try_again("The attempt broke off. The worker's log has the cause.")

    def hear(self, run_id: str, topic: str) -> None:
        if topic == orders.CHANGED and run_id in self._live:
            self._read_again(*self._live[run_id])

    def catch_up(self) -> None:
        for run, order in list(self._live.values()):
            self._read_again(run, order)

    async def _see_through(self, order: Order) -> bool:
        """True if the run is to go on once more, for an answer that came as it began to wait."""
        db, result = database(), None
        if pages := orders.take(db, order, activity.info().started_time.timestamp()):
            if earlier := self._live.get(order.run):  # Temporal took this worker for dead.
                await _leave(earlier[0])
            try:
                run = self._start(order, pages)
            except Refused as refusal:
                log("run_refused", "error", run=order.run, error=str(refusal))
                records.end_run(db, order.run, "failed", str(refusal))
            else:
                result = await self._keep_alive(run, order)
        elif orders.lock_run(db, order.run)[1] == order.driver:
            raise StoreError("A later attempt has taken this run over.")
        return _conclude(order, result or Result.of(StoredRun(order.run).events()))

    def _start(self, order: Order, pages: int) -> Run:
        db = database()
        if order.attempts >= _MOST_ATTEMPTS:
            raise Refused(Problem(f"Its worker was lost {_MOST_ATTEMPTS} times."))
        bundle, options = StoredRun(order.run).beginnings()
        if problems := bundle.errors or setup_problems(bundle, options):
            raise Refused(*problems)
        history = History.read(db, order.run)
        if history.pages != pages:
            raise StoreError("A later attempt has taken this run over.")
        if history.events and type(history.events[-1]) is not RunEnd:
            history.note_crash(db, options.started)
            log("run_taken_over", run=order.run, attempt=order.attempts + 1)
        answers, asker = decisions(db, order.run, history.events), deny if order.spark else None
        was_stopped = stops.is_requested(db, order.run)
        run = Run(
            bundle, options, resuming=order.run, claimed=history, asker=asker, answers=answers
        )
        run.send_spark = partial(self._send_spark, bundle)
        run.listeners.append(partial(_note_questions, run))
        if was_stopped:
            run.stop()
        return traced(run)

    async def _keep_alive(self, run: Run, order: Order) -> Result:
        self._live[run.id] = run, order
        if order.followed:
            run.journal.keep_pace()
        ending = asyncio.ensure_future(run)
        try:
            while not (await asyncio.wait([ending], timeout=HEARTBEAT_SECONDS))[0]:
                activity.heartbeat()
        except asyncio.CancelledError:  # The worker is shutting down, or was taken for dead.
            await _leave(run)
        finally:
            if self._live.get(run.id) == (run, order):
                del self._live[run.id]
        if run.journal.error:
            raise run.journal.error
        log_end(run)
        return run.result

    def _read_again(self, run: Run, order: Order) -> None:
        db = database()
        with suppress(StoreError):  # It is read again when the store is back.
            if (now := orders.find(db, order.id)) and now.followed:
                run.journal.keep_pace()
            if orders.answers(db, run.id):
                events = [*History.read(db, run.id).events, *run.journal.unwritten()]
                for approval, decision in decisions(db, run.id, events).items():
                    run.people.bring(approval, decision)

    def _send_spark(
        self, bundle: Bundle, spark_id: str, options: Options, permits: Sequence[Step]
    ) -> str:
        order = Order.new(os.urandom(8).hex(), spark_id)
        statements = records.opening(order, bundle, options, permits)
        database().commit([*statements, orders.adopting_spark(spark_id)])
        self._temporal.send(order)
        return order.run


async def _leave(run: Run) -> None:
    """Keep what is finished, and cut the rest off without recording an end."""
    if run.result.status == "running":
        run.journal.commit()
        run.journal.lose(StoreError("The worker has left this run to another."))
        await run


def _note_questions(run: Run, event: Event) -> None:
    if type(event) is ApprovalRequest and len(run.people.waiting) == 0:
        insist(database(), partial(orders.note_asking, run_id=run.id))


def _conclude(order: Order, result: Result) -> bool:
    """What follows a run's end. An attempt that dies here leaves it to the next."""
    db = database()
    if result.status == "waiting":
        with db.transaction(alone=False):  # An answer comes before this, or with a new order.
            is_idle = orders.lock_run(db, order.run) == ("waiting", None)
            may_go_on = is_idle and orders.find(db, order.id) and orders.answers(db, order.run)
            if may_go_on and decisions(db, order.run, StoredRun(order.run).events()):
                db.commit(orders.reopening(order))
                return True
            orders.remove(db, order)
        return False
    if result.status == "stopped":
        for spark_run in orders.sparks_of(db, order.run):
            stops.request_stop(db, spark_run)
    if order.spark:
        told, spent = report(order.run, result.error or result.text), result.usage.cost_usd or 0
        sparks.settle(db, order.spark, result.status, told, spent, time.time())
        stops.withdraw_stop(db, order.run)
    orders.remove(db, order)
    return False
