"""How a node reports its problems."""

from dataclasses import dataclass

from plait.flow.graph import Graph
from plait.flow.slots import SLOT, source_of
from plait.support.errors import Problem


@dataclass
class Check:
    graph: Graph
    node_id: str
    errors: list[Problem] | None = None
    """Where errors go. By default they belong to the file."""

    def error(self, message: str, remedy: str, *at: str | int, since: int = 1) -> None:
        """`at` leads from the node to the setting at fault, which gives the line.

        It does not stop a run or a kept test that was recorded before the edition `since`.
        """
        add = self.graph.document.add if self.errors is None else self.errors.append
        add(problem := self._problem(message, remedy, at))
        if since > 1:
            self.graph.since[problem] = since

    def warn(self, message: str, remedy: str, *at: str | int) -> None:
        self.graph.warnings.append(self._problem(message, remedy, at))

    def slot_in(self, value: object) -> str | None:
        """The first `{{…}}` in a setting that a template would fill, and nothing else does."""
        for slot in SLOT.finditer(str(value)):
            if (source := source_of(slot[1])) == "input" or source in self.graph.nodes:
                return slot[0]
        return None

    def _problem(self, message: str, remedy: str, at: tuple[str | int, ...]) -> Problem:
        node_id, nodes = self.node_id, self.graph.nodes
        if node_id not in nodes:  # A badge is shown on the first agent that lists it.
            node_id = next(id for id, node in nodes.items() if self.node_id in node.callees())
            at = ("tools",)
        return self.graph.document.problem(("nodes", node_id, *at), message, remedy, node_id)
