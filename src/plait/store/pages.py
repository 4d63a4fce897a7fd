"""Writes journals. What a loop's runs write in one turn of the loop shares one commit."""

import asyncio
from typing import Protocol
from weakref import WeakKeyDictionary

from plait.store.database import Database, Statement, StoreError, StoreUnavailable

# Events can be made again from the steps, so they may wait for company.
_EVENT_DELAY_SECONDS = 0.05

CHANNEL = "plait"
"""On a shared store, a run's id and a topic are sent here whenever there is news of it."""
WRITTEN, ENDED = "page", "end"


class Source(Protocol):
    error: StoreError | None

    def take(self) -> list[Statement]:
        """Hand over what has not been written yet."""

    def lose(self, error: StoreError) -> None:
        """What was handed over may not have been written."""


def page(run_id: str, number: int, steps: bytes, events: bytes) -> Statement:
    return "INSERT INTO journal VALUES (?, ?, ?, ?)", (run_id, number, steps, events)


def fence(db: Database, run_id: str) -> int:
    """Use up the next page's number, so that the run's last driver can write no more.

    Returns the number of the page after it.
    """
    sql = (
        "INSERT INTO journal SELECT ?, COALESCE(MAX(page) + 1, 0), ?, ? FROM journal WHERE run = ? "
        "ON CONFLICT DO NOTHING RETURNING page"
    )
    while not (rows := db.execute(sql, (run_id, b"[]", b"[]", run_id))):
        pass  # That driver has just written it.
    return int(rows[0][0]) + 1


def announcement(run_id: str, topic: str) -> Statement:
    return "SELECT pg_notify(?, ?)", (CHANNEL, f"{run_id} {topic}")


def read_pages(db: Database, run_id: str, start: int = 0) -> list[tuple[bytes, bytes]]:
    """The steps and events of each page from number `start` on."""
    sql = "SELECT steps, events FROM journal WHERE run = ? AND page >= ? ORDER BY page"
    return db.execute(sql, (run_id, start))


class Writer:
    def __init__(self, db: Database | None) -> None:
        """With no database, what is written is dropped."""
        self.db = db
        self._sources: dict[Source, None] = {}
        self._waiting: list[tuple[Source, asyncio.Future[None]]] = []
        self._durable = False
        self._due_soon = False
        self._due_later = False

    def later(self, source: Source) -> None:
        self._sources[source] = None
        if not self._due_later:
            self._due_later = True
            asyncio.get_running_loop().call_later(_EVENT_DELAY_SECONDS, self._on_timer)

    def soon(self, source: Source) -> None:
        """Write before the loop next reads from the network."""
        self._sources[source] = None
        if not self._due_soon:
            self._due_soon = True
            asyncio.get_running_loop().call_soon(self.flush)

    async def written(self, source: Source, *, durable: bool) -> None:
        """Return once all that `source` holds would survive a crash; if `durable`, a power cut."""
        self.soon(source)
        self._durable |= durable
        written = asyncio.get_running_loop().create_future()
        self._waiting.append((source, written))
        await written

    def flush(self) -> None:
        sources, waiting, durable = self._sources, self._waiting, self._durable
        self._sources, self._waiting, self._durable, self._due_soon = {}, [], False, False
        parts = [(source, statements) for source in sources if (statements := source.take())]
        if parts and self.db:
            _commit(self.db, parts, durable)
        for source, written in waiting:
            if source.error:
                written.cancel()
            elif not written.done():
                written.set_result(None)

    def _on_timer(self) -> None:
        self._due_later = False
        self.flush()


def _commit(db: Database, parts: list[tuple[Source, list[Statement]]], durable: bool) -> None:
    try:
        db.commit([each for _, statements in parts for each in statements], durable=durable)
    except StoreError as error:
        if len(parts) == 1 or isinstance(error, StoreUnavailable):
            for source, _ in parts:
                source.lose(error)
        else:  # The fault may be one run's alone.
            for part in parts:
                _commit(db, [part], durable)


_writers: WeakKeyDictionary[asyncio.AbstractEventLoop, Writer] = WeakKeyDictionary()


def writer(db: Database) -> Writer:
    loop = asyncio.get_running_loop()
    if loop not in _writers or _writers[loop].db is not db:
        _writers[loop] = Writer(db)
    return _writers[loop]
