"""Renames a flow's file, and carries along all that belongs to its path."""

import logging
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from plait.api.options import PathLike
from plait.engine.permits import flow_texts
from plait.flow.bundle import SUFFIXES, load_file
from plait.flow.graph import Graph
from plait.store.database import Database, database
from plait.store.grants import add_grant, list_grants, revoke_grant
from plait.store.owners import hand_over, has_state
from plait.store.peers import rename_senders
from plait.store.runs import flows_run, is_running, list_runs, move_runs
from plait.support.errors import Problem, Refused
from plait.support.yaml import read_text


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
    moved_already = not source.exists() and target.is_file() and _is_known(db, before)
    if not moved_already:
        _check(source, target)
    with db.transaction():
        if is_running(db, before):
            cause = "A run of this flow is under way."
            raise Refused(Problem(cause, "Wait for it to end, or stop it.", file=str(source)))
        after = str(target.resolve())
        carries = after != before and not source.is_symlink()  # A link's state is its file's.
        # What was kept under the new path is neither mixed in nor destroyed.
        aside = f"{after} (until {time.strftime('%Y-%m-%d %H:%M:%S')})"
        if carries:
            rename_senders(db, {after: aside, before: after}, SUFFIXES)
            hand_over(db, after, aside)
            hand_over(db, before, after)
            move_runs(db, before, after)
        if not moved_already:  # If this fails, the store is left as it was.
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(source, target)
    if carries:
        _move_grants(db, before, after)
    if carries and has_state(db, aside):
        logging.getLogger("plait").warning(
            "The new path had sessions or memories already. They are set aside, under the name %r.",
            aside,
        )
    return target


def left_dangling(old: PathLike) -> list[Problem]:
    """Nodes that still name a file that has moved, in flows that are near it or have ever run."""
    gone = Path(old).resolve()
    folders = {Path.cwd(), gone.parent, gone.parent.parent}
    files = {file for folder in folders for file in folder.glob("*") if file.suffix in SUFFIXES}
    problems: list[Problem] = []
    for file in sorted(files | set(map(Path, flows_run(database())))):
        with suppress(Refused, OSError):
            if file.is_file() and gone.name in (text := read_text(file)):
                problems += _naming(gone, load_file(file, text=text).graph)
    return problems


def _naming(gone: Path, graph: Graph) -> Iterator[Problem]:
    folder = Path(graph.path or "").parent
    for node_id, node in graph.nodes.items():
        if (named := node.subflow()) and os.path.normpath(folder / named) == str(gone):
            cause = f"It still names {named}, which has moved."
            yield graph.document.problem(
                ("nodes", node_id), cause, "Give it the new path.", node_id
            )


def _is_known(db: Database, flow: str) -> bool:
    return has_state(db, flow) or bool(list_runs(db, 1, flow) or list_grants(db, flow))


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
