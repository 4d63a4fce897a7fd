"""The instructions that characters have written for themselves. One at most is in force."""

import time

from msgspec import Struct

from plait.store.database import Database
from plait.store.owners import OWNED, Owner


class Revision(Struct):
    node: str
    number: int
    text: str
    run: str
    saved: float
    active: bool


def add_revision(db: Database, owner: Owner, text: str, run: str) -> int:
    """Returns its number. The text that is already in force is not added again."""
    with db.transaction():
        sql = f"SELECT number FROM revisions WHERE {OWNED} AND active AND text = ?"
        rows = db.execute(sql, (*owner, text)) or db.execute(
            "INSERT INTO revisions SELECT ?, ?, ?, COALESCE(MAX(number), 0) + 1, ?, ?, ?, TRUE "
            f"FROM revisions WHERE {OWNED} RETURNING number",
            (*owner, text, run, time.time(), *owner),
        )
        number: int = rows[0][0]
        activate(db, owner, number)
    return number


def activate(db: Database, owner: Owner, number: int) -> None:
    """With 0, none is in force."""
    db.execute(f"UPDATE revisions SET active = (number = ?) WHERE {OWNED}", (number, *owner))


def text_in_force(db: Database, owner: Owner) -> str:
    rows = db.execute(f"SELECT text FROM revisions WHERE {OWNED} AND active", owner)
    return rows[0][0] if rows else ""


def list_revisions(db: Database, flow: str, account: str) -> list[Revision]:
    rows = db.execute(
        "SELECT node, number, text, run, saved, active FROM revisions "
        "WHERE flow = ? AND account = ? ORDER BY node, number",
        (flow, account),
    )
    return [
        Revision(node, number, text, run, saved, bool(active))
        for node, number, text, run, saved, active in rows
    ]
