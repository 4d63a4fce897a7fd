"""One activation of one node: what a node's `run` is given."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from time import perf_counter
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec import Struct

from plait.engine.branches import Branches
from plait.engine.data import Inputs, Output, Piece, as_text
from plait.engine.events import Event, NodeEnd, NodeStart
from plait.engine.outcome import NodeFailed, NodeStatus, Reason
from plait.engine.steps import NOT_RECORDED, record, recorded, take_step
from plait.engine.tool import Tool, delegation
from plait.flow.graph import Graph
from plait.models.messages import Usage
from plait.store.database import StoreError
from plait.support.errors import describe
from plait.support.secrets import redact

if TYPE_CHECKING:
    from plait.engine.budget import Ceiling
    from plait.engine.run import Run

T = TypeVar("T")
R = TypeVar("R")


class _CaughtFailure(Struct):
    node: str
    cause: str
    usage: Usage | None
    limit: Reason | None = None


class Context:
    def __init__(
        self, run: "Run", graph: Graph, parent: "Context | None", node_id: str, path: str
    ) -> None:
        self.run = run
        self.graph = graph
        self.parent = parent
        self.node_id = node_id
        self.path = path
        self.scope = ""
        """The flow nodes around this one, as a prefix for its id."""
        self.ceilings: tuple[Ceiling, ...] = ()
        self.in_loop = False
        """A loop would hear it if this node asked to stop."""
        self.repeats = False
        """It is somewhere inside a loop or a map."""
        if parent:
            self.scope = parent.scope if graph is parent.graph else f"{parent.name}/"
            self.ceilings, self.repeats = parent.ceilings, parent.repeats
            self.in_loop = parent.in_loop
        self.name: str = self.scope + node_id
        self.final = parent is None
        self.partial: list[str] = []
        """The node's own answer so far, which is kept if the run stops."""
        self._contributors: dict[int, Context] = {}
        self.usage: Usage | None = None
        self.limit: Reason | None = None
        self._unannounced: NodeStart | None = None

    def emit(self, event: Event) -> None:
        if self._unannounced:
            self._announce()
        event.node, event.path = self.name, self.path
        self.run.emit(event)

    def mark(self, event: Event) -> None:
        """Emit an event that belongs to no step, unless it was emitted before a resume."""
        event.node, event.path = self.name, self.path
        if not self.run.has_told(event):
            self.emit(event)

    def step(
        self,
        key: str,
        work: Callable[[], Awaitable[T]],
        kind: type[T],
        given: Any = None,
        retell: Callable[[T], None] | None = None,
    ) -> Awaitable[T]:
        """The result recorded under `key` for the same `given`; else do `work` and record it.

        `retell` emits what `work` would have, when the result comes from another run.
        """
        return take_step(self, key, work, kind, given, retell)

    def charge(self, usage: Usage) -> None:
        ctx: Context | None = self
        while ctx:
            ctx.usage = ctx.usage or Usage()
            ctx.usage.add(usage)
            ctx = ctx.parent

    def hit_limit(self, reason: Reason) -> None:
        """This node, and all around it, will end `limit`."""
        ctx: Context | None = self
        while ctx:
            ctx.limit = ctx.limit or reason
            ctx = ctx.parent

    def wired(self, port: str) -> bool:
        """Whether a wire leaves this output port."""
        return (self.node_id, port) in self.graph.wired_ports

    def delegate(self, node_id: str) -> Tool:
        return delegation(self.graph, node_id)

    async def together(
        self, items: Sequence[T], work: Callable[[T], Awaitable[R]], limit: int | None = None
    ) -> list[R]:
        """`work` on each item, concurrently. Use this in place of asyncio's own task groups."""
        if len(items) == 1:
            return [await work(items[0])]
        results: list[Any] = [None] * len(items)

        async def one(index: int) -> None:
            results[index] = await work(items[index])

        await Branches(self.run, list(range(len(items))), one, limit).finish()
        return results

    def child(self, node_id: str, at: str | int = "", graph: Graph | None = None) -> "Context":
        """The context to run another node in. `at` tells apart several runs of that node."""
        path = f"{at}/{node_id}" if at != "" else node_id
        path = f"{self.path}/{path}" if self.path else path
        return Context(self.run, graph or self.graph, self, node_id, path)

    def make_final(self) -> "Context":
        """Say that this node's answer will be its parent's."""
        self.final = bool(self.parent and self.parent.final)
        return self

    def contribute(self, place: int = 0) -> None:
        """Say that this node's answer is part of its parent's, in order of `place`."""
        if self.parent:
            self.parent._contributors[place] = self

    def text_so_far(self, only_final: bool = False) -> str:
        children = [child for _, child in sorted(self._contributors.items())]
        parts = [each.text_so_far(only_final) for each in children if each.final or not only_final]
        return "\n\n".join(filter(None, parts)) if parts else "".join(self.partial)

    def fall_back_on(self, earlier_answer: str) -> Output:
        """The output when a ceiling left the last node with nothing to say.

        A caller picks the budget, and so could use it to get round a filter or an approval.
        """
        return Output("" if self.run.options.served else earlier_answer)

    def with_values(self, pieces: Sequence[Piece]) -> Inputs:
        """The inputs of a node that its owner runs: `pieces`, and the values wired into it."""
        graph = self.graph
        wires = filter(graph.is_constant, graph.wires_into(self.node_id))
        values = [Piece.of(graph, wire, graph.nodes[wire.source].constant()) for wire in wires]
        return Inputs([*pieces, *values])

    async def activate(self, inputs: Inputs) -> Output:
        """Run this context's node. Raises `NodeFailed`."""
        await self.run.breathe()
        node = self.graph.node(self.node_id)
        began = perf_counter()
        try:
            self._begin(inputs)
            output = await node.run(self, inputs)
        except asyncio.CancelledError:
            status: NodeStatus = "waiting" if self.run.ending == "waiting" else "stopped"
            self._end(status, self.text_so_far(), began)
            raise
        except NodeFailed as failure:
            self._end("failed", "", began, str(failure))
            raise
        except Exception as error:
            if isinstance(error, StoreError):  # No fault of the node's, so it is not recorded.
                self.run.journal.lose(error)
            cause = redact(describe(error))
            self._end("failed", "", began, cause)
            raise NodeFailed(self.name, cause) from error
        if isinstance(output, str):
            output = Output(output)
        self.partial, self._contributors = [output.text], {}
        output.starved = bool(self.limit) and not output.text
        self._end("limit" if self.limit else "done", output.text, began, ports=self._shown(output))
        return output

    async def attempt(self, inputs: Inputs) -> Output | NodeFailed:
        """Like `activate`, but the run goes on from a failure, so a resume must meet it again."""
        caught = recorded(self, "!failure", _CaughtFailure, inputs)
        if caught is not NOT_RECORDED:
            if caught.usage:
                self.charge(caught.usage)
            if caught.limit:
                self.hit_limit(caught.limit)
            return NodeFailed(caught.node, caught.cause)
        try:
            return await self.activate(inputs)
        except NodeFailed as failure:
            self.partial, self._contributors = [], {}
            if self.limit not in ("budget", "credits"):  # With more money it may well succeed.
                caught = _CaughtFailure(failure.node, failure.cause, self.usage, self.limit)
                record(self, "!failure", caught, inputs)
            return failure

    def skip(self) -> None:
        self.mark(NodeEnd("skipped", "", 0.0))

    def _begin(self, inputs: Inputs) -> None:
        node = self.graph.node(self.node_id)
        parent = (self.parent and self.parent.path) or None
        start = NodeStart(node.kind, node.name or self.node_id, parent, self.final)
        self._unannounced = start
        for field, value in node.start_details(self, inputs).items():
            setattr(start, field, value)
        # A node that finished before a resume replays in silence, unless it turns out to differ.
        earlier = self.run.earlier_ends.get(self.path)
        if not (earlier and earlier.status in ("done", "limit")):
            self._announce()

    def _shown(self, output: Output) -> dict[str, str] | None:
        if not output.ports or not (watched := self.graph.watched_ports.get(self.node_id)):
            return None
        return {port: as_text(value) for port, value in output.ports.items() if port in watched}

    def _announce(self) -> None:
        if self.parent and self.parent._unannounced:
            self.parent._announce()
        start, self._unannounced = self._unannounced, None
        if start:
            self.emit(start)

    def _end(
        self,
        status: NodeStatus,
        text: str,
        began: float,
        error: str | None = None,
        ports: dict[str, str] | None = None,
    ) -> None:
        if self._unannounced and (earlier := self.run.earlier_ends.get(self.path)):
            cut_short = status in ("stopped", "waiting")
            if cut_short or (earlier.status, earlier.text) == (status, text):
                return
        reason = self.limit if status == "limit" else None
        self.emit(NodeEnd(status, text, perf_counter() - began, self.usage, reason, error, ports))
