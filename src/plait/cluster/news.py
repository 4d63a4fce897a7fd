"""Hears, through LISTEN, what other processes write of runs."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from typing import cast

import psycopg

from plait.store.database import database
from plait.store.pages import CHANNEL
from plait.store.postgres import Postgres

_SECONDS_BETWEEN_TRIES = 0.25


class News:
    def __init__(self, hear: Callable[[str, str], None], catch_up: Callable[[], None]) -> None:
        """`hear` is given a run and a topic. `catch_up` is called after a gap in the news."""
        self._hear = hear
        self._catch_up = catch_up
        self._parameters = cast(Postgres, database()).parameters
        self._since: float | None = None

    @property
    def seconds_connected(self) -> float:
        return time.monotonic() - self._since if self._since else 0

    async def listen(self) -> None:
        while True:
            with suppress(psycopg.Error):
                connecting = psycopg.AsyncConnection.connect(autocommit=True, **self._parameters)
                async with await connecting as connection:
                    await connection.execute(f"LISTEN {CHANNEL}")
                    self._since = time.monotonic()
                    self._catch_up()
                    async for notice in connection.notifies():
                        run_id, _, topic = notice.payload.partition(" ")
                        self._hear(run_id, topic)
            self._since = None
            await asyncio.sleep(_SECONDS_BETWEEN_TRIES)
