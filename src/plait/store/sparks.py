"""Sparks: their limits, which hold across processes, and the results that wait to be handed on."""

from math import ceil

from msgspec import Struct

from plait.store.database import Database
from plait.store.drivers import is_alive, this_driver
from plait.store.owners import OWNED, Owner
from plait.support.errors import PlaitError, Problem, Refused

_HOUR = 3600
_FULL = "{} at work is the most allowed at once (max_concurrent). Try again when one has finished."


class Start(Struct):
    id: str
    session: str
    parent: str
    task: str
    dollars: float
    started: float
    expires_after: float


class Outcome(Struct):
    task: str
    status: str
    result: str


def admit(db: Database, owner: Owner, start: Start, at_once: int, an_hour: int) -> bool:
    """Give a spark its place, or raise why not. False if this very call has started one before."""
    now = start.started
    with db.transaction():
        if db.execute("SELECT 1 FROM sparks WHERE id = ?", (start.id,)):
            return False
        if (running := _count_alive(db, owner, now)) >= at_once:
            raise PlaitError(f"No spark was started: {_FULL.format(running)}")
        sql = f"SELECT started FROM sparks WHERE {OWNED} AND started > ? ORDER BY started DESC"
        if len(recent := db.execute(sql, (*owner, now - _HOUR))) >= an_hour:
            minutes = ceil((recent[an_hour - 1][0] + _HOUR - now) / 60)
            raise PlaitError(
                f"No spark was started: {an_hour} an hour is the most allowed (max_per_hour). "
                f"Try again in {minutes} min."
            )
        values = (start.session, start.parent, start.task, start.dollars, now, start.expires_after)
        db.execute(
            "INSERT INTO sparks (id, flow, node, account, session, parent, task, dollars, started, "
            "expires_after, driver) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (start.id, *owner, *values, this_driver(db)),
        )
    return True


def settle(
    db: Database, spark_id: str, status: str, result: str, dollars: float, now: float
) -> None:
    db.execute(
        "UPDATE sparks SET status = ?, result = ?, dollars = ?, ended = ? WHERE id = ?",
        (status, result.replace("\0", ""), dollars, now, spark_id),
    )


def collect(db: Database, owner: Owner, session: str, run: str, now: float) -> list[Outcome]:
    """Hand `run` the results that have not expired. One that gave no answer passes them on."""
    outcomes = []
    with db.transaction():
        _count_alive(db, owner, now)
        rows = db.execute(
            "SELECT s.id, task, s.status, result, receiver, r.status, r.driver "
            f"FROM (SELECT * FROM sparks WHERE {OWNED}) s LEFT JOIN runs r ON r.id = receiver "
            "WHERE s.session = ? AND s.ended + expires_after > ? ORDER BY s.ended",
            (*owner, session, now),
        )
        for spark_id, task, status, result, receiver, fate, driver in rows:
            unanswered = fate in ("failed", "stopped") or (driver and not is_alive(db, driver))
            if receiver in (None, run) or unanswered:
                db.execute("UPDATE sparks SET receiver = ? WHERE id = ?", (run, spark_id))
                outcomes.append(Outcome(task, status, result))
    return outcomes


def readmit(db: Database, spark_id: str, at_once: int, now: float) -> float | None:
    """Give a spark that is resumed a place again, or refuse. Returns when it had ended.

    None if it needs no place: it is done, pruned, or at work already.
    """
    with db.transaction():
        sql = "SELECT flow, node, account FROM sparks WHERE id = ? AND status <> 'done'"
        if not (owners := db.execute(sql, (spark_id,))):
            return None
        running = _count_alive(db, Owner(*owners[0]), now)
        [(ended,)] = db.execute("SELECT ended FROM sparks WHERE id = ?", (spark_id,))
        if ended is None:
            return None
        if running >= at_once:
            raise Refused(Problem(f"The spark cannot go on: {_FULL.format(running)}"))
        sql = "UPDATE sparks SET ended = NULL, driver = ? WHERE id = ?"
        db.execute(sql, (this_driver(db), spark_id))
    return float(ended)


def settle_again(db: Database, spark_id: str, status: str, result: str, now: float) -> None:
    """A resumed spark's answer is news, even if its earlier end has been told."""
    db.execute(
        "UPDATE sparks SET status = ?, result = ?, ended = ?, receiver = NULL WHERE id = ?",
        (status, result.replace("\0", ""), now, spark_id),
    )


def leave_as_it_was(db: Database, spark_id: str, ended: float) -> None:
    """Free the place of a resumed spark that has come to no answer."""
    db.execute("UPDATE sparks SET ended = ? WHERE id = ?", (ended, spark_id))


def forget_spent(db: Database, now: float) -> None:
    """Delete the sparks of pruned runs, once they count for no limit and wait for no turn."""
    db.execute(
        "DELETE FROM sparks WHERE started < ? AND ended + expires_after < ? "
        "AND NOT EXISTS (SELECT 1 FROM runs WHERE runs.id = parent)",
        (now - _HOUR, now),
    )


def dollars_taken(db: Database, parent: str) -> float:
    """What a run's sparks have spent of its budget, or still may."""
    return float(
        db.execute("SELECT SUM(dollars) FROM sparks WHERE parent = ?", (parent,))[0][0] or 0
    )


def _count_alive(db: Database, owner: Owner, now: float) -> int:
    """A spark whose process has died ends here, which frees its place."""
    alive = 0
    sql = f"SELECT id, driver, dollars FROM sparks WHERE {OWNED} AND ended IS NULL"
    for spark_id, driver, dollars in db.execute(sql, owner):
        if is_alive(db, driver):
            alive += 1
        else:
            settle(db, spark_id, "failed", "Its process ended before it did.", dollars, now)
    return alive
