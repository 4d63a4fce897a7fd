"""How a node reports its problems."""

from dataclasses import dataclass

from plait.flow.graph import Graph
from plait.support.errors import Problem


@dataclass
class Check:
    graph: Graph
    node_id: str
    errors: list[Problem] | None = None
    """Where errors go. By default they belong to the file."""

    def error(self, message: str, remedy: str, *at: str | int) -> None:
        """`at` leads from the node to the setting at fault, which gives the line."""
        add = self.graph.document.add if self.errors is None else self.errors.append
        add(self._problem(message, remedy, at))

    def warn(self, message: str, remedy: str, *at: str | int) -> None:
        self.graph.warnings.append(self._problem(message, remedy, at))

    def _problem(self, message: str, remedy: str, at: tuple[str | int, ...]) -> Problem:
        node_id, nodes = self.node_id, self.graph.nodes
        if node_id not in nodes:  # A badge is shown on the first agent that lists it.
            node_id = next(id for id, node in nodes.items() if self.node_id in node.callees())
            at = ("tools",)
        return self.graph.document.problem(("nodes", node_id, *at), message, remedy, node_id)
