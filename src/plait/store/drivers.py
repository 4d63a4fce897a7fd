"""Who is at work: on a run, a spark or a model call. A driver is a process, or the workers."""

from itertools import count

from plait.store.database import Database
from plait.store.retries import insist

WORKERS = "workers"
"""They count as alive, because when one dies another takes over."""

_NOBODY = "0-0"
_leases = count()
_given_up: set[str] = set()


def this_driver(db: Database) -> str:
    return db.this_process()


def new_lease(db: Database) -> str:
    """Names this process as the driver of one run, so that it can give up that run alone."""
    return f"{db.this_process()}/{next(_leases)}"


def give_up(db: Database, run_id: str, lease: str) -> None:
    """Leave a run as if this process had died. Others can tell once the store takes a write."""

    def release(db: Database) -> None:
        sql = "UPDATE runs SET driver = ? WHERE id = ? AND driver = ?"
        db.execute(sql, (_NOBODY, run_id, lease))
        _given_up.discard(lease)

    _given_up.add(lease)
    insist(db, release)


def is_alive(db: Database, driver: str) -> bool:
    process = driver.partition("/")[0]
    return process == WORKERS or (driver not in _given_up and db.holds_its_lock(process))


def who_is(driver: str) -> str:
    return "a worker" if driver.startswith(WORKERS) else f"process {driver.partition('-')[0]}"
