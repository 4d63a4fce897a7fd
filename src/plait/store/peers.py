"""A character that is messaged keeps its side in a session named after the sender."""

import os
from collections.abc import Mapping
from pathlib import Path

from plait.store.database import Database
from plait.store.sessions import delete_session

_FROM = " (from "


def session_with(session: str, sender: str) -> str:
    return f"{session}{_FROM}{sender})"


def forget_session(
    db: Database, flow: str, account: str, session: str, suffixes: tuple[str, ...]
) -> bool:
    """Delete a session, and its other sides. False if there is none of that name."""
    if not delete_session(db, flow, account, session):
        return False
    for peer, side in _other_sides(db, flow, account, session, suffixes):
        delete_session(db, peer, account, side)
    return True


def _other_sides(
    db: Database, flow: str, account: str, session: str, suffixes: tuple[str, ...]
) -> list[tuple[str, str]]:
    """The flow and session of each character that this session has reached, at any remove."""

    def stems_from_it(place: tuple[str, str]) -> bool:
        sender = _sender(*place, suffixes)
        return sender is not None and (sender == (flow, session) or stems_from_it(sender))

    sql = "SELECT DISTINCT flow, session FROM turns WHERE account = ? AND session LIKE ?"
    return list(filter(stems_from_it, db.execute(sql, (account, f"%{_FROM}%"))))


def rename_senders(db: Database, moves: Mapping[str, str], suffixes: tuple[str, ...]) -> None:
    """Keep those names true as files move. Call it before their own state is handed over."""

    def renamed(flow: str, session: str) -> str:
        sender = _sender(flow, session, suffixes)
        if sender is None or not Path(sender[0]).is_absolute():
            return session
        path = os.path.relpath(moves.get(sender[0], sender[0]), Path(moves.get(flow, flow)).parent)
        return session_with(renamed(*sender), path)

    for table in ("turns", "sparks"):
        sql = f"SELECT id, flow, session FROM {table} WHERE session LIKE ?"
        for row, flow, session in db.execute(sql, (f"%{_FROM}%",)):
            if (name := renamed(flow, session)) != session:
                db.execute(f"UPDATE {table} SET session = ? WHERE id = ?", (name, row))


def _sender(flow: str, session: str, suffixes: tuple[str, ...]) -> tuple[str, str] | None:
    """The flow and session that the messages came from. `suffixes` tell a file from a name."""
    earlier, found, sender = session.removesuffix(")").rpartition(_FROM)
    if not (found and session.endswith(")")):
        return None
    if Path(flow).is_absolute() and sender.lower().endswith(suffixes):
        sender = os.path.normpath(Path(flow).parent / sender)
    return sender, earlier
