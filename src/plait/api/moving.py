"""Renames a flow's file, and carries along all that belongs to its path."""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from plait.api.options import PathLike
from plait.engine.permits import flow_texts
from plait.flow.bundle import SUFFIXES, load_file
from plait.store.database import Database, database
from plait.store.grants import add_grant, list_grants, revoke_grant
from plait.store.owners import hand_over, has_state
from plait.store.runs import is_running, move_runs
from plait.support.errors import Problem, Refused


def move_flow(old: PathLike, new: PathLike) -> Path:
    """History, memories, revisions, limits, runs and permissions follow. Returns the new path.

    `new` may be a folder, or lack its suffix. If the file is there already, only they move.
    """
    source, target = Path(old), Path(new)
    if target.is_dir() or str(new).endswith(("/", os.sep)):
        target /= source.name
    elif target.suffix.lower() not in SUFFIXES:
        target = target.with_name(target.name + source.suffix)
    db, before = database(), str(source.resolve())
    moved_already = not source.exists() and target.is_file() and has_state(db, before)
    if not moved_already:
        _check(source, target)
    with db.transaction():
        if is_running(db, before):
            cause = "A run of this flow is under way."
            raise Refused(Problem(cause, "Wait for it to end, or stop it.", file=str(source)))
        after = str(target.resolve())
        carries = after != before and not source.is_symlink()  # A link's state is its file's.
        if carries:
            # What an earlier flow left at that path is neither mixed in nor destroyed.
            hand_over(db, after, f"{after} (until {time.strftime('%Y-%m-%d %H:%M:%S')})")
            hand_over(db, before, after)
            move_runs(db, before, after)
        if not moved_already:  # If this fails, the store is left as it was.
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(source, target)
    if carries:
        _move_grants(db, before, after)
    return target


def _move_grants(db: Database, old: str, new: str) -> None:
    """One that had lapsed is dropped, and so is one whose sub-flows are now other files."""
    for grant in list_grants(db, old):
        revoke_grant(db, grant.id)
        with suppress(Refused):
            sources = load_file(Path(new)).sources
            if grant.holds_for({old: sources.text, **sources.subflows}):
                add_grant(db, new, flow_texts(sources), grant.permit)


def _check(source: Path, target: Path) -> None:
    if not source.is_file():
        raise Refused(Problem("There is no such flow.", "Check the path.", file=str(source)))
    only_case_differs = str(source).lower() == str(target).lower()
    if os.path.lexists(target) and not (only_case_differs and target.samefile(source)):
        raise Refused(Problem(f"{target} already exists.", "Choose another name."))
