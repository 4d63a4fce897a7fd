"""What characters have chosen to remember."""

import os
import time
from collections.abc import Iterable

from msgspec import Struct

from plait.store.database import Database
from plait.store.owners import OWNED, Owner
from plait.support.errors import PlaitError, Problem, Refused

MAX_MEMORIES = 5_000
MAX_CHARACTERS = 2_000
MAX_IMPORTANCE = 5

_COLUMNS = "id, node, text, importance, saved"


class Memory(Struct):
    id: str
    node: str
    text: str
    importance: int
    """From 1 to 5."""
    saved: float


def save_memory(db: Database, owner: Owner, text: str, importance: int) -> Memory:
    """Saving the same text again refreshes it, so a call that is repeated adds nothing."""
    text = _checked(text, importance)
    with db.transaction():
        rows = db.execute(
            "UPDATE memories SET saved = ?, "
            "importance = CASE WHEN importance > ? THEN importance ELSE ? END "
            f"WHERE {OWNED} AND text = ? RETURNING {_COLUMNS}",
            (time.time(), importance, importance, *owner, text),
        )
        if rows:
            return Memory(*rows[0])
        taken = {id for (id,) in db.execute(f"SELECT id FROM memories WHERE {OWNED}", owner)}
        if len(taken) >= MAX_MEMORIES:
            raise PlaitError(f"Memory is full, at {MAX_MEMORIES:,} items. Forget some first.")
        while (memory_id := f"m{os.urandom(3).hex()}") in taken:
            pass
        memory = Memory(memory_id, owner.node, text, importance, time.time())
        db.execute(
            "INSERT INTO memories VALUES (?, ?, ?, ?, ?, ?, ?, NULL)",
            (*owner, memory.id, text, importance, memory.saved),
        )
    return memory


def with_vectors(db: Database, owner: Owner) -> list[tuple[Memory, bytes | None]]:
    rows = db.execute(f"SELECT {_COLUMNS}, vector FROM memories WHERE {OWNED}", owner)
    return [(Memory(*row[:-1]), row[-1]) for row in rows]


def keep_vectors(db: Database, owner: Owner, vectors: Iterable[tuple[Memory, bytes]]) -> None:
    """A memory that has been edited meanwhile keeps none."""
    sql = f"UPDATE memories SET vector = ? WHERE {OWNED} AND id = ? AND text = ?"
    db.commit([(sql, (vector, *owner, each.id, each.text)) for each, vector in vectors])


def list_memories(db: Database, flow: str, account: str) -> list[Memory]:
    """Of all the flow's characters, newest first."""
    sql = f"SELECT {_COLUMNS} FROM memories WHERE flow = ? AND account = ? ORDER BY saved DESC"
    return [Memory(*row) for row in db.execute(sql, (flow, account))]


def edit_memory(db: Database, owner: Owner, memory: Memory) -> None:
    memory.text = _checked(memory.text, memory.importance)
    db.execute(
        f"UPDATE memories SET text = ?, importance = ?, vector = NULL WHERE {OWNED} AND id = ?",
        (memory.text, memory.importance, *owner, memory.id),
    )


def forget_memory(db: Database, owner: Owner, memory_id: str) -> Memory | None:
    sql = f"DELETE FROM memories WHERE {OWNED} AND id = ? RETURNING {_COLUMNS}"
    return next((Memory(*row) for row in db.execute(sql, (*owner, memory_id))), None)


def _checked(text: str, importance: int) -> str:
    text = text.replace("\0", "").encode(errors="replace").decode().strip()
    if not 0 < len(text) <= MAX_CHARACTERS:
        cause = f"A memory holds from 1 to {MAX_CHARACTERS:,} characters, not {len(text):,}."
        raise Refused(Problem(cause, "Write one fact in a sentence or two."))
    if not 1 <= importance <= MAX_IMPORTANCE:
        cause = f"A memory's importance cannot be {importance}."
        raise Refused(Problem(cause, f"It must be from 1 to {MAX_IMPORTANCE}."))
    return text
