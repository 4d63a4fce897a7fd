"""Brings a store up to date. Each file in `migrations/` is applied once, in order of name."""

from pathlib import Path

from plait.store.database import Database
from plait.support.errors import Problem, Refused

_FOLDER = Path(__file__).with_name("migrations")


def pending(db: Database, where: str, *, is_new: bool) -> list[str]:
    """The scripts that the store lacks. Each records that it has been applied."""
    known = {script.stem: script for script in _FOLDER.glob("*.sql")}
    applied = set() if is_new else {name for (name,) in db.execute("SELECT name FROM migrations")}
    if applied - known.keys():
        cause = "A newer Plait has written to this store."
        raise Refused(Problem(cause, "Upgrade Plait, or use another store.", file=where))
    return [
        f"{known[name].read_text('utf-8')}\nINSERT INTO migrations VALUES ('{name}');"
        for name in sorted(known.keys() - applied)
    ]
