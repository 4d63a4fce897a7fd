"""Brings a store up to date. Each file in `migrations/` is applied once, in order of name."""

import sqlite3
from pathlib import Path

from filelock import FileLock

from plait.support.errors import Problem, Refused

_FOLDER = Path(__file__).with_name("migrations")


def migrate(connection: sqlite3.Connection, path: Path) -> None:
    known = {script.stem: script for script in _FOLDER.glob("*.sql")}
    applied = _applied(connection)
    if applied - known.keys():
        cause = "A newer Plait has written to this store."
        raise Refused(Problem(cause, "Upgrade Plait, or use another PLAIT_HOME.", file=str(path)))
    if applied == known.keys():
        return
    # SQLite does not wait for its own lock while it changes the journal mode.
    with FileLock(path.with_suffix(".lock")):
        connection.execute("PRAGMA auto_vacuum = INCREMENTAL")  # So pruning can free space.
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY)")
        for name in sorted(known.keys() - _applied(connection)):
            script = known[name].read_text("utf-8")
            connection.executescript(
                f"BEGIN IMMEDIATE;\n{script}\nINSERT INTO migrations VALUES ('{name}'); COMMIT;"
            )


def _applied(connection: sqlite3.Connection) -> set[str]:
    if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'migrations'").fetchall():
        return set()
    return {name for (name,) in connection.execute("SELECT name FROM migrations")}
