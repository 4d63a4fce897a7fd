"""Stops a run from another process: one asks in the store, and the driver keeps looking there."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from weakref import WeakKeyDictionary

from plait.store.database import Database, StoreError

_LOOK_EVERY_SECONDS = 0.05

Watched = dict[str, tuple[Database, Callable[[], None]]]
_watched: WeakKeyDictionary[asyncio.AbstractEventLoop, Watched] = WeakKeyDictionary()


def request_stop(db: Database, run_id: str) -> None:
    db.execute("INSERT INTO stops VALUES (?) ON CONFLICT DO NOTHING", (run_id,))


def withdraw_stop(db: Database, run_id: str) -> None:
    db.execute("DELETE FROM stops WHERE run = ?", (run_id,))


def is_requested(db: Database, run_id: str) -> bool:
    return bool(db.execute("SELECT 1 FROM stops WHERE run = ?", (run_id,)))


def watch(db: Database, run_id: str, stop: Callable[[], None]) -> None:
    """Call `stop` if it is asked for before `unwatch`. One query serves all of a loop's runs."""
    loop = asyncio.get_running_loop()
    if loop not in _watched:
        _watched[loop] = {}
        loop.call_later(_LOOK_EVERY_SECONDS, _look)
    _watched[loop][run_id] = db, stop


def unwatch(run_id: str) -> None:
    _watched.get(asyncio.get_running_loop(), {}).pop(run_id, None)


def _look() -> None:
    loop = asyncio.get_running_loop()
    if not (runs := _watched[loop]):
        del _watched[loop]
        return
    loop.call_later(_LOOK_EVERY_SECONDS, _look)
    for db in {db for db, _ in runs.values()}:
        with suppress(StoreError):  # The run's next write reports it.
            for (run_id,) in db.execute("SELECT run FROM stops"):
                if run_id in runs:
                    runs[run_id][1]()
