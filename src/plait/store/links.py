"""Links that let anyone who has one chat with one flow, at an account's cost."""

import time

from msgspec import Struct

from plait.store import rates
from plait.store.accounts import digest_of, new_secret
from plait.store.database import Database

USUAL_RATE = 30
PAGE = "/chat"

_COLUMNS = "id, account, flow, rate, created"


class Link(Struct, frozen=True):
    id: str
    account: str
    flow: str
    rate: int
    """Messages a minute, from all its visitors together."""
    created: float


def add_link(db: Database, account: str, flow: str, rate: int) -> tuple[Link, str]:
    """The link, and its path on a server. That holds its secret, and cannot be had again."""
    link_id, secret = new_secret("link")
    link = Link(link_id, account, flow, rate, time.time())
    values = (digest_of(secret), link_id, account, flow, rate, link.created)
    db.commit([("INSERT INTO links VALUES (?, ?, ?, ?, ?, ?)", values)], durable=True)
    return link, f"{PAGE}#{secret}"


def list_links(db: Database, account: str) -> list[Link]:
    sql = f"SELECT {_COLUMNS} FROM links WHERE account = ? ORDER BY created"
    return [Link(*row) for row in db.execute(sql, (account,))]


def link_with_secret(db: Database, secret: str) -> Link | None:
    rows = db.execute(f"SELECT {_COLUMNS} FROM links WHERE digest = ?", (digest_of(secret),))
    return Link(*rows[0]) if rows else None


def revoke_link(db: Database, link_id: str) -> None:
    deleting = "DELETE FROM links WHERE id = ?", (link_id,)
    db.commit([deleting, rates.forgetting(link_id)], durable=True)
