"""The turns of named conversations."""

from msgspec import Struct

from plait.store.database import Database, Statement
from plait.store.owners import OWNED, Owner

_IN_SESSION = "flow = ? AND account = ? AND session = ?"


class Session(Struct):
    session: str
    turns: int
    """How many runs have added to it."""
    started: float
    updated: float


class NewTurn(Struct):
    path: str
    """The agent's activation."""
    ended: float
    messages: bytes


NewTurns = dict[tuple[Owner, str], list[NewTurn]]
"""A run's turns, by agent and session."""


def keeping(run: str, turns: NewTurns) -> list[Statement]:
    return [_adding(*seat, run, turn) for seat, own in turns.items() for turn in own]


def _adding(owner: Owner, session: str, run: str, turn: NewTurn) -> Statement:
    """A run that goes on past a limit replaces the turn that it added."""
    return (
        "INSERT INTO turns SELECT ?, ?, ?, ?, ?, COALESCE(MAX(number), 0) + 1, ?, ?, ? "
        f"FROM turns WHERE {OWNED} AND session = ? "
        "ON CONFLICT (id) DO UPDATE SET messages = excluded.messages",
        (f"{run}/{turn.path}", *owner, session, run, turn.ended, turn.messages, *owner, session),
    )


def latest_turns(db: Database, owner: Owner, session: str, count: int) -> list[bytes]:
    """Oldest first."""
    sql = f"SELECT messages FROM turns WHERE {OWNED} AND session = ? ORDER BY number DESC LIMIT ?"
    return [messages for (messages,) in reversed(db.execute(sql, (*owner, session, count)))]


def list_sessions(db: Database, flow: str, account: str) -> list[Session]:
    rows = db.execute(
        "SELECT session, COUNT(DISTINCT run), MIN(ended), MAX(ended) FROM turns "
        "WHERE flow = ? AND account = ? GROUP BY session ORDER BY MAX(ended) DESC",
        (flow, account),
    )
    return [Session(*row) for row in rows]


def read_session(
    db: Database, flow: str, account: str, session: str, count: int
) -> list[tuple[str, str, float, bytes]]:
    """The node, run, time and messages of the last `count` turns, oldest first."""
    sql = (
        f"SELECT node, run, ended, messages FROM turns WHERE {_IN_SESSION} "
        "ORDER BY ended DESC, number DESC LIMIT ?"
    )
    return db.execute(sql, (flow, account, session, count))[::-1]


def delete_session(db: Database, flow: str, account: str, session: str) -> bool:
    """False if there is no such session."""
    values = (flow, account, session)
    with db.transaction():
        # Its sparks still count towards their limits, but report to nobody.
        db.execute(f"UPDATE sparks SET session = '' WHERE {_IN_SESSION}", values)
        turns = db.execute(f"DELETE FROM turns WHERE {_IN_SESSION} RETURNING 1", values)
        sql = "UPDATE runs SET chat = NULL WHERE path = ? AND chat = ? RETURNING 1"
        shown = [] if account else db.execute(sql, (flow, session))
        return bool(turns or shown)
