"""Copies the embedded store into PostgreSQL: all of it, or nothing."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, cast

from plait.store.database import URL_VARIABLE, Database, connect
from plait.store.drivers import is_alive
from plait.support.errors import Problem, Refused
from plait.support.home import home

if TYPE_CHECKING:
    from plait.store.postgres import Postgres

# A store that a server has only started on still counts as empty.
_TABLES = """
    SELECT name FROM sqlite_master
    WHERE type = 'table' AND name NOT LIKE 'sqlite%'
    AND name NOT IN ('migrations', 'cluster', 'shelves')
"""
_ROWS_AT_ONCE = 100


def copy_store() -> dict[str, int]:
    """How many rows each table had."""
    if not (url := os.environ.get(URL_VARIABLE)):
        remedy = "Set it to the new store, like postgresql://user:password@host/plait."
        raise Refused(Problem(f"{URL_VARIABLE} is not set.", remedy))
    if not (home() / "plait.db").is_file():
        raise Refused(Problem(f"There is no SQLite store in {home()}.", "Check PLAIT_HOME."))
    source, target = connect(home()), cast("Postgres", connect(url))
    with source.transaction(), target.transaction():
        target.execute("SET LOCAL statement_timeout = 0")
        target.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        tables = [name for (name,) in source.execute(_TABLES)]
        if any(target.execute(f"SELECT 1 FROM {table} LIMIT 1") for table in tables):
            cause = f"The store at {target.where} is not empty."
            raise Refused(Problem(cause, "Copy into a new database."))
        drivers = source.execute("SELECT driver FROM runs WHERE driver IS NOT NULL")
        if any(is_alive(source, driver) for (driver,) in drivers):
            raise Refused(Problem("A run is under way.", "Let it end, and stop any server."))
        return {table: target.load(table, _rows(source, table)) for table in tables}


def _rows(db: Database, table: str) -> Iterator[tuple[Any, ...]]:
    sql, last = f"SELECT rowid, * FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT ?", 0
    while rows := db.execute(sql, (last, _ROWS_AT_ONCE)):
        yield from (row[1:] for row in rows)
        last = rows[-1][0]
