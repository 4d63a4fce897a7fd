"""A flow together with the sub-flows that it runs: all that a run needs from the disk."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b
from pathlib import Path

import msgspec
from msgspec import Struct

from plait.flow.check import Check
from plait.flow.file import MAX_NESTING
from plait.flow.graph import Graph
from plait.flow.node import Node
from plait.flow.read import read_graph
from plait.flow.rules import check_graph
from plait.support.errors import Problem, Refused, shorten
from plait.support.yaml import Document, parse, read_text

MAX_FILES = 200
SUFFIXES = (".yaml", ".yml", ".json")


class Sources(Struct):
    """The text of each file, as the journal keeps it."""

    text: str
    path: str | None
    """None for a flow built in code."""
    folder: str
    subflows: dict[str, str] = {}

    def edited_since(self) -> list[str]:
        """The files that now hold something else. One that is gone does not count."""
        edited = []
        for path, text in (({self.path: self.text} if self.path else {}) | self.subflows).items():
            with suppress(Refused):
                edited += [path] if read_text(Path(path)) != text else []
        return edited


@dataclass(eq=False)
class Bundle:
    graph: Graph
    sources: Sources
    errors: list[Problem]
    warnings: list[Problem]
    since: dict[Problem, int]

    def errors_in(self, edition: int) -> list[Problem]:
        return [each for each in self.errors if self.since.get(each, 1) <= edition]

    @cached_property
    def encoded(self) -> bytes:
        return msgspec.json.encode(self.sources)

    @cached_property
    def digest(self) -> str:
        return blake2b(self.encoded, digest_size=16).hexdigest()

    @cached_property
    def identity(self) -> str:
        """What its history, memories and limits belong to."""
        if known := self.sources.path or self.graph.name:
            return known
        return f"unnamed-{blake2b(self.sources.text.encode(), digest_size=8).hexdigest()}"

    @cached_property
    def with_setup(self) -> list[tuple[Graph, str]]:
        """The nodes that can run and that need something of the machine or the run."""
        return [
            (graph, node_id)
            for graph, node_id in self.graph.reach(self.graph.steps)
            if (node := graph.node(node_id)).needs_project
            or type(node).check_setup is not Node.check_setup
        ]


def load_file(path: Path, functions: Mapping[str, Node] = {}, text: str | None = None) -> Bundle:
    """Read and check a flow, or `text` as if it were saved at `path`.

    Raises `Refused` only when there is no graph to speak of; other problems are in the bundle.
    """
    text = read_text(path) if text is None else text
    return load_parsed(path, text, parse(text, str(path)), functions)


def load_parsed(path: Path, text: str, parsed: Document, functions: Mapping[str, Node]) -> Bundle:
    real = path.resolve()
    sources = Sources(text, str(real), str(real.parent))
    return _Loader(sources, functions, _read_subflow).load(parsed)


def load_data(data: dict[str, object], folder: Path, functions: Mapping[str, Node]) -> Bundle:
    sources = Sources(msgspec.json.encode(data).decode(), None, str(folder))
    return _Loader(sources, functions, _read_subflow).load(_document_of(sources))


def load_sources(sources: Sources, functions: Mapping[str, Node]) -> Bundle:
    """The flow as it was when `sources` were kept. The disk is not read."""
    loader = _Loader(sources, functions, lambda path: sources.subflows[str(path)])
    return loader.load(_document_of(sources))


def _document_of(sources: Sources) -> Document:
    if sources.path is None:
        return Document(msgspec.json.decode(sources.text))
    return parse(sources.text, sources.path)


def _read_subflow(path: Path) -> str:
    if path.suffix.lower() not in SUFFIXES or not os.path.isfile(path):  # noqa: PTH113
        remedy = "Give the path of a .yaml or .json flow, relative to this file."
        raise Refused(Problem(f"There is no flow at {shorten(str(path), 200)}.", remedy))
    return read_text(path)


@dataclass
class _Loader:
    sources: Sources
    functions: Mapping[str, Node]
    read: Callable[[Path], str]
    loaded: dict[Path, Graph | None] = field(default_factory=dict)
    opening: list[Path | None] = field(default_factory=list)
    peers: list[tuple[Check, Path]] = field(default_factory=list)
    errors: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    since: dict[Problem, int] = field(default_factory=dict)

    def load(self, document: Document) -> Bundle:
        graph = self.graph(document, Path(self.sources.path) if self.sources.path else None)
        if graph.path:
            self.loaded[graph.path] = graph
        # Peers come once no file is open, so that a circle through one is no fault.
        for check, place in self.peers:
            self.attach(check, place)
        return Bundle(graph, self.sources, self.errors, self.warnings, self.since)

    def graph(self, document: Document, path: Path | None) -> Graph:
        graph = read_graph(document, path, self.functions)
        folder = path.parent if path else Path(self.sources.folder)
        self.opening.append(path)
        for node_id, node in graph.nodes.items():
            if (relative := node.subflow()) is not None:
                place = Path(os.path.normpath(folder / relative.replace("\\", "/")))
                if node.calls_a_peer:
                    self.peers.append((Check(graph, node_id, self.errors), place))
                else:
                    self.attach(Check(graph, node_id), place)
        self.opening.pop()
        check_graph(graph)
        self.errors[:0] = sorted(document.problems, key=lambda problem: problem.line or 0)
        self.warnings[:0] = graph.warnings
        self.since |= graph.since
        return graph

    def attach(self, check: Check, path: Path) -> None:
        if inner := self.subflow(check, path):
            check.graph.subflows[check.node_id] = inner

    def subflow(self, check: Check, path: Path) -> Graph | None:
        if path in self.opening:
            circle = [
                each.name for each in (*self.opening[self.opening.index(path) :], path) if each
            ]
            cause = f"The flow contains itself: {' runs '.join(circle)}."
            check.error(cause, "Remove one of these nodes. To repeat work, use a 'loop'.", "path")
        elif path in self.loaded:
            return self.loaded[path]
        elif len(self.opening) > MAX_NESTING or len(self.loaded) >= MAX_FILES:
            cause = f"A flow may use {MAX_FILES} others, at most {MAX_NESTING} levels deep."
            check.error(cause, "Flatten the flow.", "path")
        else:
            self.loaded[path] = None
            try:
                text = self.sources.subflows[str(path)] = self.read(path)
                self.loaded[path] = self.graph(parse(text, str(path)), path)
            except Refused as refusal:
                for problem in refusal.problems:
                    if problem.file:
                        self.errors.append(problem)
                    else:
                        check.error(problem.message, problem.remedy, "path")
            return self.loaded[path]
        return None
