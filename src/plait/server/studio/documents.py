"""A flow that the studio has open. The file is the truth: it is read again before every change."""

import os
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from hashlib import blake2b
from pathlib import Path

from msgspec import Struct, structs

from plait.flow.bundle import Bundle, load_parsed
from plait.flow.edits.apply import apply, clash
from plait.flow.edits.draft import Draft
from plait.flow.edits.merge import Overlap, merge
from plait.flow.edits.operations import Operation
from plait.flow.edits.references import rename_all
from plait.flow.graph import Graph
from plait.server.endpoints import Conflict
from plait.server.studio.folder import Folder
from plait.server.studio.history import History, Step, Version, push_reverse
from plait.server.studio.renaming import (
    Moves,
    backwards,
    follow_names,
    moves_for,
    moving,
    renamed_by,
)
from plait.server.studio.view import FlowView, draw
from plait.store.database import StoreError, database
from plait.store.grants import carry_grants
from plait.support.errors import Problem, Refused
from plait.support.files import file_version
from plait.support.home import home
from plait.support.yaml import MAX_BYTES, read_text
from plait.support.yaml.edit import parse_edited, rewrite, save_text

_SETTINGS_FILES = ("models.yaml", "credentials.json", "mcp.json", "settings.yaml")
_CHANGED = Problem("The file was changed elsewhere.", "Look at it as it is now, and try again.")
_OVERLAP = Problem(
    "That step was passed over, since someone else has changed the same thing.",
    "Repeat the command for the next step.",
)


class Edited(Struct):
    view: FlowView
    created: list[str] = []
    """The ids of the nodes that were added, pasted or duplicated."""


class OpenFlow:
    def __init__(self, folder: Folder, path: Path, lock: AbstractContextManager[object]) -> None:
        self._folder = folder
        self._path = path
        self._lock = lock
        self._history = History()
        self._bundle: Bundle | None = None
        self._view = FlowView(flow="", version="", text="", name="")
        self._stamps: dict[Path, object] = {}
        self._made: deque[tuple[str, list[str]]] = deque(maxlen=100)
        """The latest changes, each with the nodes that it created."""
        self._given_ids: set[str] = set()

    def view(self) -> FlowView:
        """The same object until the file, a sub-flow or the user's settings change."""
        with self._lock:
            if not self._stamps or any(_stamp(p) != s for p, s in self._stamps.items()):
                self._load()
            return self._view

    def graph(self) -> Graph:
        with self._lock:
            view = self.view()
            if self._bundle is None:
                raise Refused(*view.errors)
            return self._bundle.graph

    def once(self, change: str | None, make: Callable[[], Edited]) -> Edited:
        with self._lock:
            for earlier, created in self._made:
                if earlier == change:
                    return Edited(self.view(), created)
            edited = make()
            if change:
                self._made.append((change, edited.created))
            return edited

    def edit(self, tab: str, base: str, batch: Sequence[Operation], gesture: str | None) -> Edited:
        with self._lock:
            self._catch_up()
            draft, text = Draft(self.graph().document), self._view.text
            is_alone = self._history.is_alone_since(tab, base)
            if not is_alone and (problem := clash(batch, self._history.text_of(base), draft.data)):
                raise Conflict(problem)
            apply(draft, batch)
            renames = follow_names(self._path, draft, batch, self._given_ids)
            moves = moves_for([*batch, *renames])
            # Start where the typing did, or half-typed text would add quotes and drop comments.
            undo = self._history.continued(tab, gesture, text)
            start, earlier = (undo.after, backwards(undo.moves)) if undo else (text, [])
            edited = rewrite(self._with_ids(start, earlier + moves), draft.data, str(self._path))
            return Edited(self._change(Step(tab, text, edited, moves, gesture)), draft.created)

    def _with_ids(self, text: str, moves: Moves) -> str:
        """A node keeps its comments only if its id and its settings change one after the other."""
        if not moves:
            return text
        draft = Draft(parse_edited(text, str(self._path)))
        rename_all(draft, renamed_by(moves, draft.nodes))
        return rewrite(text, draft.data, str(self._path))

    def replace(self, tab: str, base: str, text: str, gesture: str | None) -> Edited:
        with self._lock:
            self._catch_up()
            if base != self._view.version:
                raise Conflict(_CHANGED)
            if "\r\n" in self._view.text and "\r" not in text:  # Browsers hand back bare \n.
                text = text.replace("\n", "\r\n")
            step = Step(tab, self._view.text, text.removeprefix("\ufeff"), [], gesture)
            return Edited(self._change(step))

    def undo(self, tab: str) -> Edited:
        return self._travel(tab, back=True)

    def redo(self, tab: str) -> Edited:
        return self._travel(tab, back=False)

    def _travel(self, tab: str, *, back: bool) -> Edited:
        """Takes back this tab's own latest change, and leaves those that others made after it."""
        with self._lock:
            self._catch_up()
            source, sink = self._history.undos, self._history.redos
            source, sink = (source, sink) if back else (sink, source)
            step = next((each for each in reversed(source) if each.tab == tab), None)
            if step is None:
                raise Conflict(Problem(f"There is nothing to {'undo' if back else 'redo'}."))
            now = self._view.text
            try:
                text = merge(step.before, step.after, now)
            except Overlap:
                if not self._view.readable:  # It may fit again once the file is mended.
                    raise Conflict(_CHANGED) from None
                source.remove(step)
                self._load()
                raise Conflict(_OVERLAP) from None
            self._save(text, step.moves)
            source.remove(step)
            push_reverse(sink, Step(tab, now, text, step.moves))
            return Edited(self._load_own(text, tab, step.moves))

    def _change(self, step: Step) -> FlowView:
        if step.after == step.before:
            return self._view
        self._save(step.after, step.moves)
        self._history.record(step)
        return self._load_own(step.after, step.tab, step.moves)

    def _save(self, text: str, moves: Moves) -> None:
        if len(text.encode()) > MAX_BYTES:
            raise Refused(Problem("The file would be over 10 MB.", "Split it up."))
        if not os.access(self._path, os.W_OK):  # Replacing it would succeed all the same.
            raise Refused(Problem("The file is read-only.", "Make it writable, or edit a copy."))
        if read_text(self._path) != self._view.text:  # Working out an edit takes a moment.
            raise Conflict(_CHANGED)
        with moving(self._path, moves):
            save_text(self._path, text)

    def _load_own(self, text: str, tab: str, moves: Moves) -> FlowView:
        """What the person changes here does not cost them the permissions that they gave."""
        renamed = renamed_by(moves, (node.id for node in self._view.nodes))
        before, view = self._view.text, self._load(text, tab)
        view.renamed = renamed
        subflows = self._bundle.sources.subflows if self._bundle and view.text == text else {}
        with suppress(StoreError):  # The edit is saved, and at worst the tools ask again.
            carry_grants(database(), str(self._path), before, text, subflows)
        return view

    def _catch_up(self) -> None:
        """Compares the text itself, as two saves in one tick of the clock can look alike."""
        if read_text(self._path) != self.view().text:
            self._load()

    def _load(self, saved: str | None = None, tab: str | None = None) -> FlowView:
        """`saved` is what `tab` has just written, if this follows a change of its own."""
        path = self._path
        self._stamps = {p: _stamp(p) for p in (path, *(home() / f for f in _SETTINGS_FILES))}
        view = FlowView(flow=self._folder.name_of(path), version="", text="", name=path.stem)
        self._bundle = None
        try:
            view.text = read_text(path)
            view.version = _version(view.text)
            parsed = parse_edited(view.text, str(path))
            bundle = self._bundle = load_parsed(path, view.text, parsed, {})
            self._stamps |= {p: _stamp(p) for p in _subflow_paths(bundle)}
            draw(view, bundle, self._folder.root)
            self._folder.note_title(path, self._stamps[path], view.name)
        except Refused as refusal:
            view.errors = refusal.problems
        view.author = tab if view.text == saved else None
        if view.version != self._view.version:
            self._history.show(Version(view.version, view.text, view.author))
        view.errors, view.warnings = self._located(view.errors), self._located(view.warnings)
        view.undoing = self._history.state()
        view.revision = max(self._view.revision + 1, time.time_ns() // 1000)
        self._view = view
        return view

    def _located(self, problems: list[Problem]) -> list[Problem]:
        """A problem in a sub-flow shows on the node that runs it, and keeps its file's name."""
        graph = self._bundle.graph if self._bundle else None
        runners = {str(inner.path): id for id, inner in graph.subflows.items()} if graph else {}
        return [
            structs.replace(each, file=None)
            if each.file == str(self._path)
            else structs.replace(each, node=runners.get(each.file or "", each.node))
            for each in problems
        ]


def _version(text: str) -> str:
    return blake2b(text.encode(), digest_size=8).hexdigest()


def _subflow_paths(bundle: Bundle) -> set[Path]:
    """With those that are missing, since they may appear."""
    named = (node.subflow() for node in bundle.graph.nodes.values())
    wanted = {Path(bundle.sources.folder, name) for name in named if name}
    return wanted | set(map(Path, bundle.sources.subflows))


def _stamp(path: Path) -> object:
    with suppress(OSError, ValueError):  # A flow may name any path at all.
        return file_version(path)
    return None
