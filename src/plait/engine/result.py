"""A run's result, which is a summary of its events."""

import time
from collections.abc import Iterable
from functools import cached_property
from typing import Any, Literal

from msgspec import Struct, field

from plait.engine.events import Event, LegEnd, NodeEnd, RunEnd, RunStart
from plait.engine.outcome import Approval, NodeStatus, Reason, Status
from plait.models.messages import Usage
from plait.support.errors import Problem, Refused


class NodeResult(Struct, omit_defaults=True):
    """A node's latest activation, with the usage of all of them."""

    status: NodeStatus
    text: str
    reason: Reason | None = None
    error: str | None = None
    usage: Usage | None = None


class Result(Struct, kw_only=True, dict=True):
    run: str | None = None
    """The run's id. A refused run has none."""
    status: Status | Literal["running", "interrupted"] = "running"
    reason: Reason | None = None
    error: str | None = None
    text: str = ""
    data: Any = None
    """The parsed answer, when the result is that of one agent with an `output_schema`."""
    usage: Usage = field(default_factory=Usage)
    nodes: dict[str, NodeResult] = {}
    approvals: list[Approval] = []
    problems: list[Problem] = []
    """Why the run was refused."""

    @classmethod
    def of(cls, events: Iterable[Event]) -> "Result":
        result = cls()
        for event in events:
            result.absorb(event)
        return result

    def absorb(self, event: Event) -> None:
        if type(event) is LegEnd and not event.reused:
            self.usage.add(event.usage)
        elif type(event) is NodeEnd:
            self._absorb_node(event)
        elif type(event) is RunStart:
            self.run, self.status = event.run, "running"
        elif type(event) is RunEnd:
            self.status, self.reason, self.error = event.status, event.reason, event.error
            self.text, self.data = event.text, event.data
            self.approvals, self.problems = event.approvals, event.problems

    @cached_property
    def _counted(self) -> dict[str | None, Usage]:
        return {}

    def _absorb_node(self, end: NodeEnd) -> None:
        name = end.node or ""
        usage = self.nodes[name].usage if name in self.nodes else None
        if end.usage:
            usage = usage or Usage()
            usage.add(end.usage)
            # An activation that ends again after a resume reports its whole usage again.
            if counted := self._counted.get(end.path):
                cost = counted.cost_usd and -counted.cost_usd
                usage.add(Usage(-counted.input_tokens, -counted.output_tokens, cost))
            self._counted[end.path] = end.usage
        self.nodes[name] = NodeResult(end.status, end.text, end.reason, end.error, usage)


def unstarted(error: Exception) -> RunEnd:
    """The only event of a run that an error kept from starting."""
    end = RunEnd("failed", "", Usage(), error=str(error), seq=1, at=time.time())
    if isinstance(error, Refused):
        end.status, end.problems = "refused", error.problems
    return end
