"""What a model is sent, as a person would want to read it."""

import re
from collections.abc import Container
from typing import Any

import msgspec

from plait.agents.toolbox import STOP_FEEDBACK
from plait.engine.tool import delegation
from plait.flow.graph import Graph
from plait.models.messages import Json
from plait.testing.turns import Row, rows_of
from plait.tools.base import ToolNode

_LEG = re.compile(r"(.*)/leg/(\d+)")


class RequestView:
    """Leaves out how Plait words its own tools, so that a new release fails no test by that."""

    def __init__(self, graph: Graph, recorded: Container[str]) -> None:
        self._recorded = recorded
        self._stock = [(STOP_FEEDBACK.spec.description, STOP_FEEDBACK.spec.parameters)]
        for inner, name in graph.reach(graph.steps):
            node = inner.node(name)
            if isinstance(node, ToolNode) and type(node).__module__.startswith("plait."):
                signatures = [each.signature for each in node.actions()]
                self._stock += [(each.description, each.parameters) for each in signatures]
        if graph.start:
            self._stock.append(("", delegation(graph, graph.start).spec.parameters))

    def of(self, key: str, given: Json) -> Json:
        """A first leg's whole request; for a later one, what is new since the leg before."""
        sent = {name: value for name, value in given.items() if name != "after"}
        if "messages" in sent:
            sent["messages"] = [row for each in sent["messages"] for row in self._rows(key, each)]
        if "tools" in sent:
            sent["tools"] = [self._tool(spec) for spec in sent["tools"]]
        return sent

    def _rows(self, key: str, message: Json) -> list[Json]:
        rows = [
            Row(result_of=row.result_of) if row.result_of and self._is_recorded(key, place) else row
            for place, row in enumerate(rows_of(message), 1)
        ]
        return list(msgspec.to_builtins(rows))

    def _is_recorded(self, key: str, place: int) -> bool:
        """Whether a result stands in the file already, as the answer to its own call."""
        leg = _LEG.match(key)
        return bool(leg and f"{leg[1]}/tool/{int(leg[2]) - 1}/{place}" in self._recorded)

    def _tool(self, spec: Json) -> Any:
        description, parameters = spec["description"], spec["parameters"]
        for wording, shape in self._stock:
            if parameters == shape and description.startswith(wording):
                own = description.removeprefix(wording).strip()
                return {"name": spec["name"], "description": own} if own else spec["name"]
        return {"name": spec["name"], "description": description, "parameters": parameters}
