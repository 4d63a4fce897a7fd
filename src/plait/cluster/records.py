"""Opens and closes runs in the store without driving them."""

import time
from collections.abc import Sequence

from plait.engine import Options
from plait.engine.events import RunEnd, RunStart
from plait.engine.journal import History, Step, encode
from plait.engine.listing import summarise
from plait.engine.outcome import Status
from plait.engine.result import Result
from plait.flow.bundle import Bundle
from plait.store import orders, runs
from plait.store.database import Database, Statement
from plait.store.orders import Order
from plait.store.pages import ENDED, announcement, fence, page


def opening(
    order: Order, bundle: Bundle, options: Options, inherited: Sequence[Step] = ()
) -> list[Statement]:
    summary = summarise(order.run, bundle, options)
    return [
        *runs.opening(order.driver, summary, bundle.digest, bundle.encoded, encode(options)),
        *([page(order.run, 0, encode(inherited), b"[]")] if inherited else ()),
        orders.placing(order),
    ]


def end_run(db: Database, run_id: str, status: Status, error: str | None = None) -> None:
    """End it as it stands, unless it has ended. A worker that has it can write no more."""
    with db.transaction(alone=False):
        if orders.lock_run(db, run_id)[0] not in ("running", "waiting"):
            return
        pages = fence(db, run_id)
        history, summary = History.read(db, run_id), runs.find_run(db, run_id)
        usage, now = Result.of(history.events).usage, time.time()
        start = [] if history.events else [RunStart(run_id, summary.message, seq=1, at=now)]
        # A reader's place after a wait is one past that event's number.
        end = RunEnd(status, "", usage, error=error, seq=history.last_seq + 2, at=now)
        summary.status, summary.ended, summary.cost_usd = status, now, usage.cost_usd
        summary.input_tokens, summary.output_tokens = usage.input_tokens, usage.output_tokens
        last = page(run_id, pages, b"[]", encode([*start, end]))
        db.commit([runs.closing(summary), last, announcement(run_id, ENDED)])
