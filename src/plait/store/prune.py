"""Deletes old runs, a little at a time, so that other processes can go on writing."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct

from plait.store.database import Database
from plait.store.drivers import is_alive

_RUNS_AT_ONCE = 200
_PAGES_AT_ONCE = 2000


class Pruned(Struct):
    runs: int = 0
    spared: int = 0
    """Old runs that are unfinished."""
    freed_bytes: int = 0


def prune(db: Database, before: float, *, unfinished: bool = False, dry: bool = False) -> Pruned:
    """Delete the runs that ended before this time. One that a process is driving always stays."""
    size, pruned = _size(db), Pruned()
    is_old = "COALESCE(ended, started) < ?"
    old = [
        id for (id,) in db.execute(f"SELECT id FROM runs WHERE {is_old} ORDER BY started", [before])
    ]
    for start in range(0, len(old), _RUNS_AT_ONCE):
        batch = old[start : start + _RUNS_AT_ONCE]
        with _a_turn(db):  # A run may have been resumed since it was listed.
            sql = f"SELECT id, status, driver FROM runs WHERE id IN ({_marks(batch)}) AND {is_old}"
            rows = db.execute(sql, [*batch, before])
            doomed = [
                run
                for run, status, driver in rows
                if unfinished or status not in ("running", "waiting")
                if not (driver and is_alive(db, driver))
            ]
            pruned.runs += len(doomed)
            pruned.spared += len(rows) - len(doomed)
            if doomed and not dry:
                for table, column in (("journal", "run"), ("stops", "run"), ("runs", "id")):
                    db.execute(f"DELETE FROM {table} WHERE {column} IN ({_marks(doomed)})", doomed)
    if not dry:
        db.execute("DELETE FROM flows WHERE digest NOT IN (SELECT digest FROM runs)")
        _give_space_back(db)
        pruned.freed_bytes = max(size - _size(db), 0)
    return pruned


def _give_space_back(db: Database) -> None:
    """Unlike VACUUM, this needs no spare disk and never holds the lock for long."""
    [(free,)] = db.execute("PRAGMA freelist_count")
    for start in range(0, free, _PAGES_AT_ONCE):
        with _a_turn(db):
            for _ in range(min(_PAGES_AT_ONCE, free - start)):
                db.execute("PRAGMA incremental_vacuum(1)")
    db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


@contextmanager
def _a_turn(db: Database) -> Iterator[None]:
    """SQLite's writers do not queue, so the lock is left free for as long as it was held."""
    with db.transaction():
        began = time.monotonic()
        yield
    time.sleep(time.monotonic() - began)


def _marks(values: list[str]) -> str:
    return ", ".join("?" * len(values))


def _size(db: Database) -> int:
    files = db.path, db.path.with_name(f"{db.path.name}-wal")
    return sum(file.stat().st_size for file in files if file.exists())
