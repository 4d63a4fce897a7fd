"""Adds and removes single wires, in a file that may write them as chains."""

from collections.abc import Callable
from itertools import pairwise

from plait.flow.edits.draft import Draft, names_in
from plait.flow.edits.fit import Drag
from plait.flow.edits.operations import Handle
from plait.flow.graph import Graph
from plait.flow.wires import End, Wire, parse_chain
from plait.support.errors import Refused

Doomed = Callable[[Wire], object]


def connect(draft: Draft, handle: Handle, node_id: str, port: str) -> None:
    draft.require(node_id)
    drag = Drag(draft.graph, handle)
    if problem := drag.wire_problem(node_id, port):
        raise Refused(problem)
    add_wires(draft, [spell(draft.graph, drag.wire(node_id, port))])


def add_wires(draft: Draft, wires: list[str]) -> None:
    draft.set_names(draft.data, "wires", [*names_in(draft.data, "wires"), *wires])


def spell(graph: Graph, wire: Wire) -> str:
    """As a person would write it, with default ports left out."""
    source, inputs = graph.nodes[wire.source], graph.nodes[wire.target].inputs
    way_out = None if wire.source_port == source.default_port() else wire.source_port
    way_in = None if inputs and wire.target_port == inputs[0].name else wire.target_port
    return f"{End(wire.source, way_out)} -> {End(wire.target, way_in)}"


def in_full(wire: Wire) -> str:
    return f"{wire.source}.{wire.source_port} -> {wire.target}.{wire.target_port}"


def cut(draft: Draft, is_doomed: Doomed) -> None:
    """Remove wires. What is left of a chain stays in its place, as shorter chains."""
    graph = draft.graph
    by_entry: dict[int, list[Wire]] = {}
    for wire in graph.wires:
        by_entry.setdefault(wire.index, []).append(wire)
    entries = enumerate(names_in(draft.data, "wires"))
    left = [
        each for i, text in entries for each in _rest(graph, text, by_entry.get(i, []), is_doomed)
    ]
    draft.set_names(draft.data, "wires", left)


def _rest(graph: Graph, text: str, wires: list[Wire], is_doomed: Doomed) -> list[str]:
    chain, pending = parse_chain(text) or [], iter(wires)
    pieces = [chain[:1]]
    for source, target in pairwise(chain):
        if source.node in graph.nodes and target.node in graph.nodes:
            wire = next(pending)
        else:
            wire = Wire(source.node, source.port or "", target.node, target.port or "", 0)
        if not is_doomed(wire):
            pieces[-1].append(target)
            continue
        # In mid-chain a port is the way in or the way out, and stays only with its own wire.
        if len(pieces[-1]) > 1 and not _is_way_in(graph, source):
            pieces[-1][-1] = End(source.node, None)
        pieces.append([End(target.node, None) if _is_way_in(graph, target) else target])
    if len(pieces) == 1:
        return [text]
    return [" -> ".join(map(str, piece)) for piece in pieces if len(piece) > 1]


def _is_way_in(graph: Graph, end: End) -> bool:
    node = graph.nodes.get(end.node)
    return node is not None and any(port.name == end.port for port in node.inputs)


def rename_ends(draft: Draft, renamed: Callable[[End], End]) -> None:
    entries = names_in(draft.data, "wires")
    for index, text in enumerate(entries):
        chain = parse_chain(text) or []
        if (changed := list(map(renamed, chain))) != chain:
            entries[index] = " -> ".join(map(str, changed))
    draft.set_names(draft.data, "wires", entries)
