"""Writes journals. What a loop's runs write in one turn of the loop shares one commit."""

import asyncio
from typing import Protocol
from weakref import WeakKeyDictionary

from plait.store.database import Database, Statement, StoreError

# Events can be made again from the steps, so they may wait for company.
_EVENT_DELAY_SECONDS = 0.05


class Source(Protocol):
    def take(self) -> list[Statement]:
        """Hand over what has not been written yet."""

    def lost(self, error: StoreError) -> None:
        """What was handed over could not be written."""


def page(run_id: str, number: int, steps: bytes, events: bytes) -> Statement:
    return "INSERT INTO journal VALUES (?, ?, ?, ?)", (run_id, number, steps, events)


def read_pages(db: Database, run_id: str, start: int = 0) -> list[tuple[bytes, bytes]]:
    """The steps and events of each page from number `start` on."""
    sql = "SELECT steps, events FROM journal WHERE run = ? AND page >= ? ORDER BY page"
    return db.execute(sql, (run_id, start))


class Writer:
    def __init__(self, db: Database | None) -> None:
        """With no database, what is written is dropped."""
        self.db = db
        self._sources: dict[Source, None] = {}
        self._waiting: list[asyncio.Future[None]] = []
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
        self._waiting.append(written := asyncio.get_running_loop().create_future())
        await written

    def flush(self) -> None:
        sources, waiting, durable = self._sources, self._waiting, self._durable
        self._sources, self._waiting, self._durable, self._due_soon = {}, [], False, False
        try:
            statements = [statement for source in sources for statement in source.take()]
            if statements and self.db:
                self.db.commit(statements, durable=durable)
        except StoreError as error:
            for source in sources:
                source.lost(error)
            for written in waiting:
                written.cancel()
        for written in waiting:
            if not written.done():
                written.set_result(None)

    def _on_timer(self) -> None:
        self._due_later = False
        self.flush()


_writers: WeakKeyDictionary[asyncio.AbstractEventLoop, Writer] = WeakKeyDictionary()


def writer(db: Database) -> Writer:
    loop = asyncio.get_running_loop()
    if loop not in _writers or _writers[loop].db is not db:
        _writers[loop] = Writer(db)
    return _writers[loop]
