"""A flow that the studio has open. The file is the truth: it is read again before every change."""

import os
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from hashlib import blake2b
from pathlib import Path

from msgspec import Struct, structs

from plait.flow.bundle import Bundle, load_file
from plait.flow.edits.apply import apply, clash
from plait.flow.edits.draft import Draft
from plait.flow.edits.operations import Operation
from plait.flow.graph import Graph
from plait.server.endpoints import Conflict
from plait.server.studio.folder import Folder
from plait.server.studio.history import History, trim
from plait.server.studio.renaming import Moves, backwards, moves_for, moving
from plait.server.studio.view import FlowView, draw
from plait.store.database import StoreError, database
from plait.store.grants import carry_grants
from plait.support.errors import Problem, Refused
from plait.support.files import file_version
from plait.support.home import home
from plait.support.yaml import MAX_BYTES, read_text
from plait.support.yaml.edit import rewrite, save_text

_SETTINGS_FILES = ("models.yaml", "credentials.json", "mcp.json", "settings.yaml")
_CHANGED = Problem("The file was changed elsewhere.", "Look at it as it is now, and try again.")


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
        self._texts: list[str] = []
        """Those shown lately, which a tab may still be looking at."""
        self._bundle: Bundle | None = None
        self._view = FlowView(flow="", version="", text="", name="")
        self._stamps: dict[Path, object] = {}
        self._made: deque[tuple[str, list[str]]] = deque(maxlen=100)
        """The latest changes, each with the nodes that it created."""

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
            if not self._has_seen_all(tab, base):
                seen = next((each for each in self._texts[::-1] if _version(each) == base), None)
                if problem := clash(batch, seen, draft.data):
                    raise Conflict(problem)
            apply(draft, batch)
            view = self._change(tab, rewrite(text, draft.data), gesture, moves_for(batch))
            return Edited(view, draft.created)

    def replace(self, tab: str, base: str, text: str, gesture: str | None) -> Edited:
        with self._lock:
            self._catch_up()
            if base != self._view.version:
                raise Conflict(_CHANGED)
            if "\r\n" in self._view.text and "\r" not in text:  # Browsers hand back bare \n.
                text = text.replace("\n", "\r\n")
            return Edited(self._change(tab, text.removeprefix("\ufeff"), gesture, []))

    def undo(self, tab: str) -> Edited:
        return self._travel(tab, back=True)

    def redo(self, tab: str) -> Edited:
        return self._travel(tab, back=False)

    def _travel(self, tab: str, *, back: bool) -> Edited:
        with self._lock:
            self._catch_up()
            history, text = self._history, self._view.text
            source, sink = history.past, history.future
            source, sink = (source, sink) if back else (sink, source)
            if history.tab != tab or not source:
                cause = f"There is nothing to {'undo' if back else 'redo'}."
                raise Conflict(Problem(cause, "A change made elsewhere ends this tab's history."))
            self._save(source[-1], history.moves.get((_version(text), _version(source[-1])), []))
            sink.append(text)
            history.gesture = None
            return Edited(self._load_own(source.pop()))

    def _has_seen_all(self, tab: str, base: str) -> bool:
        history = self._history
        return base == self._view.version or (history.tab == tab and base in history.versions)

    def _change(self, tab: str, text: str, gesture: str | None, moves: Moves) -> FlowView:
        before = self._view
        if text == before.text:
            return before
        self._save(text, moves)
        if self._history.tab != tab:
            self._history = History(tab)
        self._history.record(before.text, gesture)
        self._history.versions.add(before.version)
        if moves:
            step = (before.version, _version(text))
            self._history.moves |= {step: moves, step[::-1]: backwards(moves)}
        return self._load_own(text)

    def _save(self, text: str, moves: Moves) -> None:
        if len(text.encode()) > MAX_BYTES:
            raise Refused(Problem("The file would be over 10 MB.", "Split it up."))
        if not os.access(self._path, os.W_OK):  # Replacing it would succeed all the same.
            raise Refused(Problem("The file is read-only.", "Make it writable, or edit a copy."))
        if read_text(self._path) != self._view.text:  # Working out an edit takes a moment.
            raise Conflict(_CHANGED)
        with moving(self._path, moves):
            save_text(self._path, text)

    def _load_own(self, text: str) -> FlowView:
        """What the person changes here does not cost them the permissions that they gave."""
        before, view = self._view.text, self._load(own=text)
        subflows = self._bundle.sources.subflows if self._bundle and view.text == text else {}
        with suppress(StoreError):  # The edit is saved, and at worst the tools ask again.
            carry_grants(database(), str(self._path), before, text, subflows)
        return view

    def _catch_up(self) -> None:
        """Compares the text itself, as two saves in one tick of the clock can look alike."""
        if read_text(self._path) != self.view().text:
            self._load()

    def _load(self, own: str | None = None) -> FlowView:
        path = self._path
        self._stamps = {p: _stamp(p) for p in (path, *(home() / f for f in _SETTINGS_FILES))}
        view = FlowView(flow=self._folder.name_of(path), version="", text="", name=path.stem)
        self._bundle = None
        try:
            view.text = read_text(path)
            view.version = _version(view.text)
            bundle = self._bundle = load_file(path, text=view.text)
            self._stamps |= {p: _stamp(p) for p in _subflow_paths(bundle)}
            draw(view, bundle, self._folder.root)
        except Refused as refusal:
            view.errors = refusal.problems
        if view.text != self._view.text:
            self._texts.append(view.text)
            trim(self._texts)
            if view.text != own:
                self._history = History()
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
