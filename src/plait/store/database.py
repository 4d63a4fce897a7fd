"""The connection to the store."""

import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from plait.store.migrate import migrate
from plait.support.errors import PlaitError
from plait.support.home import home, make_home

Statement = tuple[str, Sequence[Any]]

_LOCK_WAIT_SECONDS = 30
_local = threading.local()


class StoreError(PlaitError):
    def __init__(self, path: Path, cause: Exception) -> None:
        super().__init__(
            f"Cannot use the store at {path}: {cause}. Check the disk's free space and the "
            "folder's permissions, or set PLAIT_HOME to another folder."
        )


class Database:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / "plait.db"
        self.pid = os.getpid()
        try:
            make_home()
            # Closing any handle on the file would drop this process's locks, so it is only created.
            if not self.path.exists():
                self.path.touch(mode=0o600)
            self._connection = sqlite3.connect(self.path, _LOCK_WAIT_SECONDS, isolation_level=None)
            self._connection.execute("PRAGMA synchronous = NORMAL")
            migrate(self._connection, self.path)
        except (OSError, sqlite3.Error) as error:
            raise StoreError(self.path, error) from error

    def execute(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        """Run one statement and return its rows."""
        try:
            return self._connection.execute(sql, values).fetchall()
        except sqlite3.Error as error:
            raise StoreError(self.path, error) from error

    @contextmanager
    def transaction(self, *, durable: bool = False) -> Iterator[None]:
        """Holds the write lock. Never await inside it: the thread's runs share the connection.

        Any commit survives a crash of the process; a durable one, a power cut too.
        """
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

    def commit(self, statements: Sequence[Statement], *, durable: bool = False) -> None:
        """Apply all or none."""
        if len(statements) == 1 and not durable:
            self.execute(*statements[0])
            return
        with self.transaction(durable=durable):
            for statement in statements:
                self.execute(*statement)


def database() -> Database:
    """This thread's connection to the user's store, which is created or upgraded as needed."""
    folder = home()
    current: Database | None = getattr(_local, "database", None)
    if current is None or current.folder != folder or current.pid != os.getpid():
        current = _local.database = Database(folder)
    return current
