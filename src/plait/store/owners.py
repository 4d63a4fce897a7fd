"""Whose history, memories, revisions and sparks something is."""

import os
from typing import NamedTuple

from plait.store.database import Database

OWNED = "flow = ? AND node = ? AND account = ?"
"""The condition that an `Owner` holds the values for."""

_TABLES = ("turns", "memories", "revisions", "sparks")
_WRITTEN = {"turns": "ended", "memories": "saved", "revisions": "saved"}
_SCRATCH = "plait-test:"  # The name of a server's account holds no colon.


class Owner(NamedTuple):
    flow: str
    """A file's real path, or else a name."""
    node: str
    account: str = ""


def scratch_account() -> str:
    """So that a test neither reads nor adds to anybody's sessions and memories."""
    return f"{_SCRATCH}{os.urandom(6).hex()}"


def forget_scratch(db: Database, before: float) -> None:
    for table, written in _WRITTEN.items():
        sql = f"DELETE FROM {table} WHERE SUBSTR(account, 1, {len(_SCRATCH)}) = ? AND {written} < ?"
        db.execute(sql, (_SCRATCH, before))


def has_state(db: Database, flow: str) -> bool:
    return any(db.execute(f"SELECT 1 FROM {t} WHERE flow = ? LIMIT 1", (flow,)) for t in _TABLES)


def accounts_with(db: Database, table: str, flow: str, most: int) -> list[str]:
    """The accounts for which a flow keeps something in one of its tables, tests left out."""
    real = f"SUBSTR(account, 1, {len(_SCRATCH)}) <> ?"
    sql = f"SELECT DISTINCT account FROM {table} WHERE flow = ? AND {real} ORDER BY account LIMIT ?"
    return [account for (account,) in db.execute(sql, (flow, _SCRATCH, most))]


def hand_over(db: Database, old: str, new: str) -> None:
    """Give one flow's state, in every account, to a flow that has none."""
    for table in _TABLES:
        db.execute(f"UPDATE {table} SET flow = ? WHERE flow = ?", (new, old))


def node_has_state(db: Database, flow: str, node: str) -> bool:
    """In any account, or in the sub-flow which it runs."""
    where = f"flow = ? AND (node = ? OR SUBSTR(node, 1, {len(node) + 1}) = ?) LIMIT 1"
    return any(
        db.execute(f"SELECT 1 FROM {t} WHERE {where}", (flow, node, f"{node}/")) for t in _TABLES
    )


def hand_over_node(db: Database, flow: str, old: str, new: str) -> None:
    """Give one node's state, and that of the sub-flow which it runs, to a node that has none."""
    for table in _TABLES:
        db.execute(
            f"UPDATE {table} SET node = ? || SUBSTR(node, {len(old) + 1}) "
            f"WHERE flow = ? AND (node = ? OR SUBSTR(node, 1, {len(old) + 1}) = ?)",
            (new, flow, old, f"{old}/"),
        )
