"""A flow as it was read: nodes, wires, and what follows from them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from plait.flow.node import Effect, Node
from plait.flow.ports import OutPort
from plait.flow.wires import Wire
from plait.support.errors import Problem
from plait.support.yaml import Document


class Unreadable(Node):
    """Stands in for a node that could not be read, so that one mistake gives one error."""

    kind = "unreadable"
    title = "Unknown"
    icon = "circle-help"


@dataclass(eq=False)
class Graph:
    document: Document
    path: Path | None
    name: str = ""
    description: str = ""
    concurrency: int | None = None
    nodes: dict[str, Node] = field(default_factory=dict)
    wires: list[Wire] = field(default_factory=list)
    badges: dict[str, Node] = field(default_factory=dict)
    """The tool types and functions that agents list by name."""
    subflows: dict[str, "Graph"] = field(default_factory=dict)
    """By the id of the node that runs each."""
    warnings: list[Problem] = field(default_factory=list)
    since: dict[Problem, int] = field(default_factory=dict)
    """For an error that was not always one, the edition that made it so."""
    depth: int = 1
    """How many levels of nodes run inside one another."""
    _out_ports: dict[str, dict[str, OutPort]] = field(default_factory=dict, init=False)

    def node(self, name: str) -> Node:
        return self.nodes[name] if name in self.nodes else self.badges[name]

    def label(self, node_id: str) -> str:
        return self.node(node_id).name or node_id

    @cached_property
    def start(self) -> str | None:
        return next((id for id, node in self.nodes.items() if node.role == "start"), None)

    @cached_property
    def owners(self) -> dict[str, str]:
        """Each member's container."""
        return {member: id for id, node in self.nodes.items() for member in node.members()}

    @cached_property
    def called(self) -> set[str]:
        return {name for node in self.nodes.values() for name in node.callees()}

    def out_ports(self, node_id: str) -> dict[str, OutPort]:
        """By name. They are kept, because a router has as many ports as wires."""
        if node_id not in self._out_ports:
            self._out_ports[node_id] = {p.name: p for p in self.nodes[node_id].out_ports()}
        return self._out_ports[node_id]

    @cached_property
    def wired_ports(self) -> set[tuple[str, str]]:
        return {(wire.source, wire.source_port) for wire in self.wires}

    @cached_property
    def watched_ports(self) -> dict[str, set[str]]:
        """For each node, the ports other than `text` that a window shows."""
        watched: dict[str, set[str]] = {}
        for wire in self.wires:
            if self.nodes[wire.target].role == "window" and wire.source_port not in ("text", ""):
                watched.setdefault(wire.source, set()).add(wire.source_port)
        return watched

    def wires_into(self, node_id: str) -> Sequence[Wire]:
        return self._data_wires[0].get(node_id, ())

    def wires_from(self, node_id: str) -> Sequence[Wire]:
        """Leaves out wires to windows, which never change a run."""
        return self._data_wires[1].get(node_id, ())

    @cached_property
    def _data_wires(self) -> tuple[dict[str, list[Wire]], dict[str, list[Wire]]]:
        incoming, outgoing = defaultdict(list), defaultdict(list)
        for wire in self.wires:
            if self.nodes[wire.target].role != "window":
                incoming[wire.target].append(wire)
                outgoing[wire.source].append(wire)
        return incoming, outgoing

    def is_constant(self, wire: Wire) -> bool:
        return self.nodes[wire.source].role == "constant"

    def configures(self, wire: Wire) -> bool:
        ports = self.nodes[wire.target].inputs
        return any(port.configures and port.name == wire.target_port for port in ports)

    @cached_property
    def steps(self) -> list[str]:
        """The nodes that the scheduler starts, in file order. Others wait for their owner."""
        return [id for id, node in self.nodes.items() if self._is_step(id, node)]

    def _is_step(self, node_id: str, node: Node) -> bool:
        if node.role == "window" or node_id in self.owners:
            return False
        if node.role == "tool":
            return bool(self.wires_into(node_id))
        if node_id in self.called and not self.wires_from(node_id):
            return not all(map(self.is_constant, self.wires_into(node_id)))
        return True

    @cached_property
    def ends(self) -> list[str]:
        """The steps whose output is the result. An `error` wire does not carry a result away."""
        last = [
            id
            for id in self.steps
            if all(wire.source_port == "error" for wire in self.wires_from(id))
        ]
        return [id for id in last if self.nodes[id].role in ("step", "tool")] or last

    @cached_property
    def can_stop_loop(self) -> bool:
        return any(self.nodes[id].can_stop_loop(self) for id in self.steps)

    def held_by(self, node_id: str) -> list[str]:
        """The nodes and badges that this node runs."""
        node = self.node(node_id)
        names = (*node.members(), *node.callees())
        return [name for name in names if name in self.nodes or name in self.badges]

    def reach(self, node_ids: Sequence[str]) -> Iterator[tuple["Graph", str]]:
        """These nodes and all that they can run, through any nesting, each once."""
        seen = set()
        pending = [(self, node_id) for node_id in reversed(node_ids)]
        while pending:
            graph, node_id = place = pending.pop()
            if place not in seen:
                seen.add(place)
                yield place
                pending += [(graph, name) for name in reversed(graph.held_by(node_id))]
                if inner := graph.subflows.get(node_id):
                    pending += [(inner, step) for step in reversed(inner.steps)]

    def effects(self, node_id: str | None = None) -> set[Effect]:
        """What a node, or else the whole flow, may touch."""
        reached = self.reach([node_id] if node_id else self.steps)
        return {effect for graph, name in reached for effect in graph.node(name).effects()}
