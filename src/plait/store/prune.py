"""Deletes old runs, a little at a time, so that other processes can go on writing."""

import time
from collections.abc import Iterator
from contextlib import nullcontext

from msgspec import Struct

from plait.store.database import Database
from plait.store.drivers import is_alive
from plait.store.owners import forget_scratch
from plait.store.served import abandoned
from plait.store.sparks import forget_spent

# Ids are random, so any batch rewrites much of each index: small ones multiply that.
_RUNS_AT_ONCE = 2000
_BYTES_AT_ONCE = 20_000_000
_KEPT_BY_RUN = ("journal", "stops", "answers", "served_runs")
_OF_A_RUN = (*((table, "run") for table in _KEPT_BY_RUN), ("runs", "id"))
_IS_OLD = "COALESCE(ended, started) < ?"


class Pruned(Struct):
    runs: int = 0
    spared: int = 0
    """Old runs that are unfinished."""
    indexes: int = 0
    """Of the knowledge tool."""
    freed_bytes: int = 0


def prune(db: Database, before: float, *, unfinished: bool = False, dry: bool = False) -> Pruned:
    """Delete the runs that ended before this time. One that a process is driving always stays."""
    size, pruned = db.size(), Pruned()
    for batch in _batches(db, before):
        with nullcontext() if dry else db.a_turn():
            doomed = _doomed(db, batch, before, unfinished)
            for table, column in _OF_A_RUN if doomed and not dry else ():
                db.execute(f"DELETE FROM {table} WHERE {column} IN ({_marks(doomed)})", doomed)
        pruned.runs += len(doomed)
        pruned.spared += len(batch) - len(doomed)
    if not dry:
        _forget_leftovers(db, before)
        db.give_space_back()
        pruned.freed_bytes = max(size - db.size(), 0)
    return pruned


def _batches(db: Database, before: float) -> Iterator[list[str]]:
    """Each is deleted in a fraction of a second, however long its runs were."""
    journal = "SELECT SUM(LENGTH(steps) + LENGTH(events)) FROM journal WHERE run = id"
    sql = f"SELECT id, ({journal}) FROM runs WHERE {_IS_OLD} ORDER BY started"
    batch: list[str] = []
    weight = 0
    for run, size in db.execute(sql, [before]):
        batch.append(run)
        weight += size or 0
        if len(batch) == _RUNS_AT_ONCE or weight >= _BYTES_AT_ONCE:
            yield batch
            batch, weight = [], 0
    if batch:
        yield batch


def _doomed(db: Database, batch: list[str], before: float, unfinished: bool) -> list[str]:
    """A run may have been resumed since it was listed."""
    sql = f"SELECT id, status, driver FROM runs WHERE id IN ({_marks(batch)}) AND {_IS_OLD}"
    due = set(abandoned(db))  # A server stopped some of these only to hand them on.
    return [
        run
        for run, status, driver in db.execute(sql, [*batch, before])
        if unfinished or not (status in ("running", "waiting") or run in due)
        if not (driver and is_alive(db, driver))
    ]


def _forget_leftovers(db: Database, before: float) -> None:
    with db.transaction():
        if db.shared:  # Wait for the runs that are being opened, which hold no other lock.
            db.execute("LOCK TABLE flows IN EXCLUSIVE MODE")
        db.execute("DELETE FROM flows WHERE digest NOT IN (SELECT DISTINCT digest FROM runs)")
    forget_spent(db, time.time())
    # A test that is under way still needs what it has saved.
    driven = db.execute("SELECT started, driver FROM runs WHERE status = 'running'")
    starts = [started for started, driver in driven if driver and is_alive(db, driver)]
    forget_scratch(db, min([before, *starts]))


def _marks(values: list[str]) -> str:
    return ", ".join("?" * len(values))
