"""What a dragged wire or tool edge may be dropped on, and why not on the rest."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from msgspec import Struct

from plait.flow.catalogue import type_names
from plait.flow.edits.draft import blank_node, refusal
from plait.flow.edits.operations import Handle
from plait.flow.graph import Graph
from plait.flow.wire_rules import wire_fault
from plait.flow.wires import Wire
from plait.support.errors import PlaitError, Problem, shorten

_NEW = "(new)"


class Target(Struct, omit_defaults=True):
    node: str
    port: str
    """Empty for a tool edge."""
    problem: Problem | None = None
    """Why it does not fit. Absent if it does."""


class Fits(Struct):
    targets: list[Target]
    """Every port on the other side of every node."""
    types: list[str]
    """The node types that `add` can `join` to this handle."""


def fits(graph: Graph, handle: Handle) -> Fits:
    drag = Drag(graph, handle)
    targets = [target for node_id in graph.nodes for target in drag.targets(node_id)]
    return Fits(targets, [kind for kind in type_names() if _type_fits(graph, handle, kind)])


def _type_fits(graph: Graph, handle: Handle, kind: str) -> bool:
    with suppress(PlaitError):
        node = blank_node(kind)
        if node.role != "start" or not graph.start:
            drag = Drag(replace(graph, nodes=graph.nodes | {_NEW: node}), handle)
            return any(not target.problem for target in drag.targets(_NEW))
    return False


class Drag:
    def __init__(self, graph: Graph, handle: Handle) -> None:
        if handle.node not in graph.nodes:
            raise refusal(f"There is no node '{shorten(handle.node)}'.")
        self.graph = graph
        self.handle = handle

    def targets(self, node_id: str) -> Iterator[Target]:
        node, side = self.graph.nodes[node_id], self.handle.side
        if side == "tools":
            yield Target(node_id, "", self.tool_problem(node_id))
            return
        for port in node.inputs if side == "out" else node.out_ports():
            yield Target(node_id, port.name, self.wire_problem(node_id, port.name))

    def wire(self, node_id: str, port: str) -> Wire:
        if self.handle.side == "out":
            return Wire(self.handle.node, self.handle.port, node_id, port, 0)
        return Wire(node_id, port, self.handle.node, self.handle.port, 0)

    def wire_problem(self, node_id: str, port: str) -> Problem | None:
        graph, wire = self.graph, self.wire(node_id, port)
        if fault := wire_fault(graph, wire):
            return Problem(*fault)
        arriving = self._arrivals.get((wire.target, wire.target_port), ())
        if (wire.source, wire.source_port) in arriving:
            return Problem("These two are wired already.", node=node_id)
        if arriving and graph.configures(wire):
            cause = f"The port '{wire.target_port}' takes one wire."
            return Problem(cause, "Remove the one that it has first.", wire.target)
        if node_id in self._closing_a_cycle:
            remedy = "To repeat nodes, put them in a loop."
            return Problem("This wire would close a cycle.", remedy, node_id)
        return None

    def tool_problem(self, node_id: str) -> Problem | None:
        graph, agent = self.graph, self.handle.node
        if graph.nodes[node_id].role not in ("step", "tool"):
            remedy = "Choose a tool, an agent, a container or a flow."
            return Problem(f"'{node_id}' cannot be called as a tool.", remedy, node_id)
        if node_id in graph.nodes[agent].callees():
            return Problem(f"'{agent}' has this tool already.", node=node_id)
        if node_id in self._holders:
            return Problem(f"'{agent}' would end up calling itself.", node=node_id)
        return None

    @cached_property
    def _arrivals(self) -> dict[tuple[str, str], set[tuple[str, str]]]:
        arrivals: dict[tuple[str, str], set[tuple[str, str]]] = {}
        for wire in self.graph.wires:
            sources = arrivals.setdefault((wire.target, wire.target_port), set())
            sources.add((wire.source, wire.source_port))
        return arrivals

    @cached_property
    def _closing_a_cycle(self) -> set[str]:
        graph, start = self.graph, self.handle.node
        if self.handle.side == "out":
            return reachable([start], lambda id: (wire.source for wire in graph.wires_into(id)))
        return reachable([start], lambda id: (wire.target for wire in graph.wires_from(id)))

    @cached_property
    def _holders(self) -> set[str]:
        return holders_of(self.graph, self.handle.node)


def holders_of(graph: Graph, node_id: str) -> set[str]:
    """The node, and all that run it as a member or a tool, at any depth."""
    holders: dict[str, list[str]] = {}
    for holder in graph.nodes:
        for held in graph.held_by(holder):
            holders.setdefault(held, []).append(holder)
    return reachable([node_id], lambda id: holders.get(id, ()))


def reachable(starts: Iterable[str], neighbours: Callable[[str], Iterable[str]]) -> set[str]:
    pending = list(starts)
    found = set(pending)
    while pending:
        fresh = set(neighbours(pending.pop())) - found
        found |= fresh
        pending += fresh
    return found
