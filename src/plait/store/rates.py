"""Limits of so many a minute, counted by all servers together. They may all come at once."""

import time

from plait.store.database import Database, Statement

_MINUTE = 60


def spend(db: Database, subject: str, kind: str, per_minute: int) -> float:
    """Use one up and return 0; or, if none is left, return the seconds until one is."""
    now, step = time.time(), _MINUTE / per_minute
    latest = now + (_MINUTE - step)
    if db.execute(
        "INSERT INTO rates VALUES (?, ?, ?) ON CONFLICT (subject, kind) DO UPDATE SET free_at = "
        "CASE WHEN rates.free_at > ? THEN rates.free_at + ? ELSE excluded.free_at END "
        "WHERE rates.free_at <= ? RETURNING 1",
        (subject, kind, now + step, now, step, latest),
    ):
        return 0
    rows = db.execute("SELECT free_at FROM rates WHERE subject = ? AND kind = ?", (subject, kind))
    return float(rows[0][0]) - latest if rows else step


def forgetting(subject: str) -> Statement:
    return "DELETE FROM rates WHERE subject = ?", (subject,)
