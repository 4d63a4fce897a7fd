"""When a node gets a new id, its history, memories, revisions and limits go with it."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from plait.flow.edits.draft import Draft
from plait.flow.edits.naming import has_stock_id, id_for_name, named_in
from plait.flow.edits.operations import Operation, RenameNode
from plait.flow.edits.references import rename_node
from plait.store.database import StoreError, database
from plait.store.owners import hand_over_node, node_has_state
from plait.store.runs import is_running
from plait.support.errors import Problem, Refused

Moves = list[tuple[str, str]]


def follow_names(
    flow: Path, draft: Draft, batch: Sequence[Operation], given: set[str]
) -> list[RenameNode]:
    """A node that the batch named gets an id to match, unless its id is chosen or in use.

    `given` holds the ids that were given in this way, which go on following the name.
    """
    given -= {each.id for each in batch if isinstance(each, RenameNode)}
    renames = []
    for old in named_in(batch):
        is_stock = old in draft.nodes and (old in given or has_stock_id(draft, old))
        if is_stock and (new := id_for_name(draft, old)) != old and _is_unused(flow, old):
            rename_node(draft, old, new)
            renames.append(RenameNode(old, new))
            given.add(new)
    return renames


def _is_unused(flow: Path, node_id: str) -> bool:
    with suppress(StoreError):  # The name is saved all the same.
        db = database()
        return not is_running(db, str(flow)) and not node_has_state(db, str(flow), node_id)
    return False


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


def renamed_by(moves: Moves, node_ids: Iterable[str]) -> dict[str, str]:
    """Each one's id after the moves, where that is another."""
    origins = {node_id: node_id for node_id in node_ids}
    for old, new in moves:
        if old in origins:
            origins[new] = origins.pop(old)
    return {origin: now for now, origin in origins.items() if origin != now}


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
