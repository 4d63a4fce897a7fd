"""When a node gets a new id, its history, memories, revisions and limits go with it."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from plait.flow.edits.operations import Operation, RenameNode
from plait.store.database import database
from plait.store.owners import hand_over_node
from plait.store.runs import is_running
from plait.support.errors import Problem, Refused

Moves = list[tuple[str, str]]


def moves_for(batch: Sequence[Operation]) -> Moves:
    """What a deleted node left under the new id is neither mixed in nor destroyed."""
    renames = [each for each in batch if isinstance(each, RenameNode) and each.node != each.id]
    return [
        move
        for each in renames
        for move in ((each.id, f"{each.id} (until {time.time_ns()})"), (each.node, each.id))
    ]


def backwards(moves: Moves) -> Moves:
    return [(new, old) for old, new in reversed(moves)]


@contextmanager
def moving(flow: Path, moves: Moves) -> Iterator[None]:
    """Save the file inside this. If that fails, the store is left as it was."""
    if not moves:
        yield
        return
    db = database()
    with db.transaction():
        if is_running(db, str(flow)):  # It would write its turn under the old id.
            cause = "An id cannot change while a run of this flow is under way."
            raise Refused(Problem(cause, "Wait for it to end, or stop it."))
        for old, new in moves:
            hand_over_node(db, str(flow), old, new)
        yield
