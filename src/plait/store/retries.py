"""Writes that must not be dropped when the store fails, such as those that let something go."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from queue import SimpleQueue

from plait.store.database import Database, StoreError, connect

Write = Callable[[Database], object]

_SECONDS_BETWEEN_TRIES = 0.5


def insist(db: Database, write: Write) -> None:
    """Write now; or else in the background, once the store works again. It may happen twice."""
    try:
        write(db)
    except StoreError:
        _backlog(db.place, db.pid).put(write)


@cache
def _backlog(place: Path | str, pid: int) -> SimpleQueue[Write]:
    """One thread and one connection, however many runs an outage has hit."""
    writes: SimpleQueue[Write] = SimpleQueue()
    threading.Thread(target=_work_off, args=(place, writes), daemon=True).start()
    return writes


def _work_off(place: Path | str, writes: SimpleQueue[Write]) -> None:
    db = None
    while True:
        write = writes.get()
        with suppress(StoreError):
            write(db := db or connect(place))
            continue
        writes.put(write)
        time.sleep(_SECONDS_BETWEEN_TRIES)
