"""The embedded store: one file in the home folder."""

import atexit
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout

from plait.store.database import Database, StoreError, StoreUnavailable
from plait.store.migrate import pending

_LOCK_WAIT_SECONDS = 30
_PAGES_AT_ONCE = 4000
_MOST_PAGES_COPIED = 12_000


class Sqlite(Database):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._folder = folder
        self._path = folder / "plait.db"
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Closing any handle on the file would drop this process's locks, so it is only created.
            if not self._path.exists():
                self._path.touch(mode=0o600)
            self._connection = sqlite3.connect(
                self._path, timeout=_LOCK_WAIT_SECONDS, isolation_level=None
            )
            self._connection.execute("PRAGMA synchronous = NORMAL")
            self._migrate()
        except (OSError, sqlite3.Error) as error:
            raise _explained(self._path, error) from error

    def execute(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        try:
            return self._connection.execute(sql, values).fetchall()
        except sqlite3.Error as error:
            raise _explained(self._path, error) from error

    @contextmanager
    def transaction(self, *, durable: bool = False, alone: bool = True) -> Iterator[None]:
        if durable:
            self.execute("PRAGMA synchronous = FULL")
        try:
            self.execute("BEGIN IMMEDIATE")
            yield
            self.execute("COMMIT")
        finally:
            if self._connection.in_transaction:
                self._connection.rollback()
            if durable:
                self.execute("PRAGMA synchronous = NORMAL")

    @contextmanager
    def a_turn(self) -> Iterator[None]:
        """Freed pages are about to be cut off the file, so they need not be overwritten first."""
        [(usual,)] = self.execute("PRAGMA secure_delete")
        self.execute("PRAGMA secure_delete = FAST")
        try:
            with super().a_turn():
                yield
        finally:
            self.execute(f"PRAGMA secure_delete = {usual}")

    def this_process(self) -> str:
        return _enlist(self._folder, self.pid)[0]

    def holds_its_lock(self, process: str) -> bool:
        path = self._folder / "drivers" / process
        if not path.exists():
            return False
        try:
            with FileLock(path, blocking=False):
                path.unlink(missing_ok=True)
        except Timeout:
            return True
        return False

    def size(self) -> int:
        files = self._path, self._path.with_name(f"{self._path.name}-wal")
        return sum(file.stat().st_size for file in files if file.exists())

    def give_space_back(self) -> None:
        """VACUUM holds the lock while it copies all that is left, so it is for when that is little.

        Otherwise, or if the disk has no room for the copy, pages are cut off a few at a time.
        """
        [(pages, free)] = self.execute("SELECT * FROM pragma_page_count, pragma_freelist_count")
        if pages - free < min(free, _MOST_PAGES_COPIED):
            with suppress(StoreError):
                self.execute("VACUUM")
        [(free,)] = self.execute("PRAGMA freelist_count")
        for start in range(0, free, _PAGES_AT_ONCE):
            with self.a_turn():
                for _ in range(min(_PAGES_AT_ONCE, free - start)):
                    self.execute("PRAGMA incremental_vacuum(1)")
        self.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def _migrate(self) -> None:
        if not self._pending():
            return
        # SQLite does not wait for its own lock while it changes the journal mode.
        with FileLock(self._path.with_suffix(".lock")):
            self.execute("PRAGMA auto_vacuum = INCREMENTAL")  # So pruning can free space.
            self.execute("PRAGMA journal_mode = WAL")
            self.execute("CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY)")
            for script in self._pending():
                self._connection.executescript(f"BEGIN IMMEDIATE;\n{script} COMMIT;")

    def _pending(self) -> list[str]:
        is_new = not self.execute("SELECT 1 FROM sqlite_master WHERE name = 'migrations'")
        return pending(self, str(self._path), is_new=is_new)


def _explained(path: Path, cause: Exception) -> StoreError:
    is_busy = getattr(cause, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
    return (StoreUnavailable if is_busy else StoreError)(
        f"Cannot use the store at {path}: {cause}. Check the disk's free space and the "
        "folder's permissions, or set PLAIT_HOME to another folder."
    )


@cache
def _enlist(folder: Path, pid: int) -> tuple[str, BaseFileLock]:
    path = folder / "drivers" / f"{pid}-{os.urandom(6).hex()}"
    lock = FileLock(path, thread_local=False)
    try:
        lock.acquire()
    except OSError as error:
        raise _explained(path.parent, error) from error

    @atexit.register
    def leave() -> None:
        if os.getpid() == pid:
            lock.release()
            path.unlink(missing_ok=True)

    return path.name, lock
