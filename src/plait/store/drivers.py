"""Which processes are alive. Each holds a file lock, which the system frees however it dies."""

import atexit
import os
from functools import cache
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from plait.store.database import Database, StoreError


def this_driver(db: Database) -> str:
    return _enlist(db.folder, db.pid)[0]


def is_alive(db: Database, driver: str) -> bool:
    path = db.folder / "drivers" / driver
    if not path.exists():
        return False
    try:
        with FileLock(path, blocking=False):
            path.unlink(missing_ok=True)
    except Timeout:
        return True
    return False


@cache
def _enlist(folder: Path, pid: int) -> tuple[str, BaseFileLock]:
    path = folder / "drivers" / f"{pid}-{os.urandom(6).hex()}"
    lock = FileLock(path, thread_local=False)
    try:
        lock.acquire()
    except OSError as error:
        raise StoreError(path.parent, error) from error

    @atexit.register
    def leave() -> None:
        if os.getpid() == pid:
            lock.release()
            path.unlink(missing_ok=True)

    return path.name, lock
