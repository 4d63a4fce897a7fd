"""The nodes of a flow and its sub-flows, by the names that events give them, and their order."""

from collections.abc import Iterator
from typing import NamedTuple

from plait.flow.graph import Graph
from plait.flow.node import Node

MAX_HOPS = 3
"""The longest chain of messages between characters."""


class Place(NamedTuple):
    graph: Graph
    scope: str
    """The flow nodes around it, as a prefix for its id."""
    id: str

    @property
    def node(self) -> Node:
        return self.graph.node(self.id)


class Places(dict[str, Place]):
    def __init__(self, graph: Graph) -> None:
        super().__init__((place.scope + place.id, place) for place in _walk(graph, "", (), 0))

    def followers(self, name: str) -> set[str]:
        """The nodes that can run after this one has, at its level and at each level around it."""
        graph, scope, node_id = self[name]
        found: set[str] = set()
        pending, seen = [node_id], {node_id}
        while pending:
            current = pending.pop()
            after = [wire.target for wire in graph.wires_from(current)]
            around = _callers(graph, current)
            if owner := graph.owners.get(current):
                after += graph.nodes[owner].members_after(current)
                around.append(owner)
            found.update(after)
            pending += [id for id in (*after, *around) if id not in seen]
            seen.update(after, around)
        outer = self.followers(scope[:-1]) if scope else set()
        return {scope + id for id in found} | outer

    def leaders(self, name: str) -> set[str]:
        """In each container around this node, the members up to the one that holds it."""
        graph, scope, node_id = self[name]
        found = self.leaders(scope[:-1]) if scope else set()
        while owner := graph.owners.get(node_id):
            members = list(graph.nodes[owner].members())
            found.update(scope + id for id in members[: members.index(node_id) + 1])
            node_id = owner
        return found

    def callers(self, name: str) -> list[str]:
        """The agents that list this node as a tool."""
        graph, scope, node_id = self[name]
        return [scope + id for id in _callers(graph, node_id)]


def _walk(graph: Graph, scope: str, around: tuple[Graph, ...], hops: int) -> Iterator[Place]:
    for node_id, node in (graph.nodes | graph.badges).items():
        yield Place(graph, scope, node_id)
        inner, inner_hops = graph.subflows.get(node_id), hops + node.calls_a_peer
        if inner and inner not in around and inner_hops <= MAX_HOPS:
            yield from _walk(inner, f"{scope}{node_id}/", (*around, graph), inner_hops)


def _callers(graph: Graph, node_id: str) -> list[str]:
    if node_id not in graph.called:
        return []
    return [id for id, node in graph.nodes.items() if node_id in node.callees()]
