"""Permissions given for good. Each holds while the flow's files stay as they were."""

import os
import time
from collections.abc import Mapping
from hashlib import blake2b
from typing import Literal

from msgspec import Struct, json

from plait.store.database import Database

Texts = Mapping[str, str]
"""The text of a flow and of each of its sub-flows, by path."""


class Subject(Struct, frozen=True):
    """What a call is about, and so what a permission can be narrowed to."""

    kind: Literal["command", "folder", "host"]
    value: str


class Permit(Struct, frozen=True):
    tool: str
    """Inside a sub-flow, the ids of the flow nodes around it come first: `review/terminal`."""
    effects: tuple[str, ...]
    only: Subject | None = None


class Grant(Struct):
    id: str
    flow: str
    granted: float
    permit: Permit
    files: dict[str, str]

    def holds_for(self, texts: Texts) -> bool:
        return _digests(texts).items() <= self.files.items()


def add_grant(db: Database, flow: str, texts: Texts, permit: Permit) -> None:
    encoded = json.encode(permit)
    grant_id = blake2b(os.fsencode(flow) + encoded, digest_size=4).hexdigest()
    db.execute(
        "INSERT INTO grants VALUES (?, ?, ?, ?, ?) "
        "ON CONFLICT (id) DO UPDATE SET granted = excluded.granted, files = excluded.files",
        (grant_id, flow, time.time(), encoded, json.encode(_digests(texts))),
    )


def list_grants(db: Database, flow: str | None = None) -> list[Grant]:
    """Oldest first, with those that have lapsed. `flow` is a file's real path."""
    where, values = ("WHERE flow = ?", (flow,)) if flow else ("", ())
    rows = db.execute(f"SELECT * FROM grants {where} ORDER BY granted", values)
    return [
        Grant(id, path, granted, json.decode(permit, type=Permit), json.decode(files))
        for id, path, granted, permit, files in rows
    ]


def revoke_grant(db: Database, grant_id: str) -> bool:
    """False if there is no such grant."""
    return bool(db.execute("DELETE FROM grants WHERE id = ? RETURNING id", (grant_id,)))


def carry_grants(db: Database, file: str, before: str, after: str, subflows: Texts) -> None:
    """Keep grants over an edit that the user made to `file`, in flows that run it too.

    `subflows` are those that it uses afterwards. A grant that had lapsed stays lapsed.
    """
    was, now = _digests({file: before}), _digests({file: after})
    with db.transaction():
        for grant in list_grants(db):
            if was.items() <= grant.files.items():
                files = json.encode(_digests(subflows) | grant.files | now)
                db.execute("UPDATE grants SET files = ? WHERE id = ?", (files, grant.id))


def _digests(texts: Texts) -> dict[str, str]:
    return {os.path.realpath(path): _digest(text) for path, text in texts.items()}


def _digest(text: str) -> str:
    plain = text.removeprefix("\ufeff").replace("\r\n", "\n")
    return blake2b(plain.encode(), digest_size=16).hexdigest()
