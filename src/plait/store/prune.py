"""Deletes old runs, a little at a time, so that other processes can go on writing."""

import time

from msgspec import Struct

from plait.store.database import Database
from plait.store.drivers import is_alive
from plait.store.served import abandoned
from plait.store.sparks import forget_spent

_RUNS_AT_ONCE = 200
_KEPT_BY_RUN = ("journal", "stops", "answers", "served_runs")
_OF_A_RUN = (*((table, "run") for table in _KEPT_BY_RUN), ("runs", "id"))


class Pruned(Struct):
    runs: int = 0
    spared: int = 0
    """Old runs that are unfinished."""
    freed_bytes: int = 0


def prune(db: Database, before: float, *, unfinished: bool = False, dry: bool = False) -> Pruned:
    """Delete the runs that ended before this time. One that a process is driving always stays."""
    size, pruned = db.size(), Pruned()
    is_old = "COALESCE(ended, started) < ?"
    old = [
        id for (id,) in db.execute(f"SELECT id FROM runs WHERE {is_old} ORDER BY started", [before])
    ]
    for start in range(0, len(old), _RUNS_AT_ONCE):
        batch = old[start : start + _RUNS_AT_ONCE]
        with db.a_turn():  # A run may have been resumed since it was listed.
            sql = f"SELECT id, status, driver FROM runs WHERE id IN ({_marks(batch)}) AND {is_old}"
            rows = db.execute(sql, [*batch, before])
            due = set(abandoned(db))  # A server stopped some of these only to hand them on.
            doomed = [
                run
                for run, status, driver in rows
                if unfinished or not (status in ("running", "waiting") or run in due)
                if not (driver and is_alive(db, driver))
            ]
            pruned.runs += len(doomed)
            pruned.spared += len(rows) - len(doomed)
            if doomed and not dry:
                for table, column in _OF_A_RUN:
                    db.execute(f"DELETE FROM {table} WHERE {column} IN ({_marks(doomed)})", doomed)
    if not dry:
        with db.transaction():
            if db.shared:  # Wait for the runs that are being opened, which hold no other lock.
                db.execute("LOCK TABLE flows IN EXCLUSIVE MODE")
            db.execute("DELETE FROM flows WHERE digest NOT IN (SELECT DISTINCT digest FROM runs)")
        forget_spent(db, time.time())
        db.give_space_back()
        pruned.freed_bytes = max(size - db.size(), 0)
    return pruned


def _marks(values: list[str]) -> str:
    return ", ".join("?" * len(values))
