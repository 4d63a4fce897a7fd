"""The connection to the store: SQLite in the home folder, or the PostgreSQL that is named."""

import os
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from plait.support.errors import PlaitError, Refused
from plait.support.home import home

Statement = tuple[str, Sequence[Any]]
"""SQL that both databases read, with `?` for each value."""

URL_VARIABLE = "PLAIT_DATABASE_URL"

_LONGEST_PAUSE_SECONDS = 0.11  # SQLite tries for a busy lock at least ten times a second.

_local = threading.local()


class StoreError(PlaitError):
    pass


class StoreUnavailable(StoreError):
    """The fault lies with no statement, and may pass. A write may or may not have been applied."""


class Database(ABC):
    shared = False
    """Other machines use it too. Its commits are all durable."""
    write_lock: Sequence[Statement] = ()
    """Goes first in a `commit` that reads what others write, since that need not hold the lock."""

    def __init__(self, place: Path | str) -> None:
        self.place = place
        self.pid = os.getpid()

    @abstractmethod
    def execute(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        """Run one statement and return its rows."""

    @abstractmethod
    def transaction(
        self, *, durable: bool = False, alone: bool = True
    ) -> AbstractContextManager[None]:
        """Holds the write lock. Never await inside it: the thread's runs share the connection.

        One that relies only on the rows that it changes need not be `alone`.
        Any commit survives a crash of the process; a durable one, a power cut too.
        """

    def commit(self, statements: Sequence[Statement], *, durable: bool = False) -> None:
        """Apply all or none."""
        if len(statements) == 1 and not durable:
            self.execute(*statements[0])
            return
        with self.transaction(durable=durable):
            for statement in statements:
                self.execute(*statement)

    @contextmanager
    def a_turn(self) -> Iterator[None]:
        """One transaction of a long job. The lock is then left free for any who wait for it."""
        with self.transaction():
            began = time.monotonic()
            yield
        time.sleep(min(time.monotonic() - began, _LONGEST_PAUSE_SECONDS))

    @abstractmethod
    def this_process(self) -> str:
        """A name for this process, which holds a lock that is freed however it dies."""

    @abstractmethod
    def holds_its_lock(self, process: str) -> bool: ...

    @abstractmethod
    def size(self) -> int:
        """In bytes."""

    @abstractmethod
    def give_space_back(self) -> None:
        """After rows were deleted. Other processes can go on writing meanwhile."""


def database() -> Database:
    """This thread's connection to the user's store, which is created or upgraded as needed."""
    place = os.environ.get(URL_VARIABLE) or home()
    current: Database | None = getattr(_local, "database", None)
    if current is None or current.place != place or current.pid != os.getpid():
        current = _local.database = connect(place)
    return current


def connect(place: Path | str) -> Database:
    """`place` is a home folder, or the URL of a PostgreSQL database."""
    if isinstance(place, Path):
        from plait.store.sqlite import Sqlite

        return Sqlite(place)
    from importlib.util import find_spec

    from plait.support.extras import missing_extra

    if not find_spec("psycopg"):
        raise Refused(missing_extra("cluster", URL_VARIABLE))
    from plait.store.postgres import Postgres

    return Postgres(place)
