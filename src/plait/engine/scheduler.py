"""Starts each node of a graph as soon as its wires have delivered."""

from collections.abc import Sequence
from heapq import heappush
from typing import TYPE_CHECKING

from msgspec import structs

from plait.engine.branches import Branches
from plait.engine.data import NOTHING, Inputs, Output, Piece, join_texts
from plait.engine.outcome import NodeFailed
from plait.flow.graph import Graph

if TYPE_CHECKING:
    from plait.engine.context import Context


class Schedule:
    """One pass through `graph`, for nodes that run as children of `ctx`."""

    def __init__(
        self, ctx: "Context", graph: Graph, message: Piece, background: Sequence[Piece] = ()
    ) -> None:
        self._background = background
        self._ctx = ctx
        self._graph = graph
        self._message = structs.replace(message, by_default=True)
        self._places = {node_id: place for place, node_id in enumerate(graph.steps)}
        self._awaited = dict.fromkeys(graph.steps, 0)
        for node_id in graph.steps:
            if graph.nodes[node_id].role != "constant":
                for wire in graph.wires_from(node_id):
                    self._awaited[wire.target] += 1
        self._ready = [self._places[id] for id, count in self._awaited.items() if not count]
        self._outputs: dict[str, Output] = {}
        self._failures: dict[str, str] = {}
        self._possible_ends = set(graph.ends)
        self._latest_answer = ""

    async def finish(self) -> Output:
        await Branches(self._ctx.run, self._ready, self._activate, self._graph.concurrency).finish()
        if self._outputs.keys().isdisjoint(self._graph.ends) and (
            failures := [each.dead_end() for each in self._outputs.values() if each.dead_end]
        ):
            raise failures[0]
        return self.result()

    def result(self) -> Output:
        """What the end nodes have given so far."""
        outputs = [self._outputs[id] for id in self._graph.ends if id in self._outputs]
        output = outputs[0] if len(outputs) == 1 else Output(join_texts(outputs))
        if not output.text and any(each.starved for each in self._outputs.values()):
            output = self._ctx.fall_back_on(self._latest_answer)
        if self._ctx.in_loop and any(each.stops_loop for each in self._outputs.values()):
            output = structs.replace(output, stops_loop=True)
        return output

    async def _activate(self, place: int) -> None:
        node_id = self._graph.steps[place]
        inputs = self._gather(node_id)
        if inputs is None:
            return self._skip(node_id)
        child = self._ctx.child(node_id, graph=self._graph)
        if node_id in self._possible_ends:
            child.contribute(place)
        if any(wire.source_port == "error" for wire in self._graph.wires_from(node_id)):
            outcome = await child.attempt(inputs)
        else:
            if len(self._possible_ends) == 1 and node_id in self._possible_ends:
                child.make_final()
            outcome = await child.activate(inputs)
        if isinstance(outcome, NodeFailed):
            self._failures[node_id] = str(outcome)
        else:
            self._outputs[node_id] = outcome
            if child.usage and outcome.text:
                self._latest_answer = outcome.text
        for dead in self._release(node_id):
            self._skip(dead)
        return None

    def _skip(self, node_id: str) -> None:
        # Skips spread at once, so that the end node that is left knows it is the only one.
        dead = [node_id]
        while dead:
            self._ctx.child(node_id := dead.pop(), graph=self._graph).skip()
            self._possible_ends.discard(node_id)
            dead += self._release(node_id)

    def _release(self, node_id: str) -> list[str]:
        """Queue the nodes that waited only for this one. Returns those that nothing reached."""
        dead = []
        if self._graph.nodes[node_id].role != "constant":
            for wire in self._graph.wires_from(node_id):
                self._awaited[wire.target] -= 1
                if self._awaited[wire.target]:
                    continue
                output = self._outputs.get(node_id)
                delivered = output and not output.starved and wire.source_port == "text"
                if delivered or self._gather(wire.target) is not None:
                    heappush(self._ready, self._places[wire.target])
                else:
                    dead.append(wire.target)
        return dead

    def _gather(self, node_id: str) -> Inputs | None:
        """The node's inputs, or None if it is to be skipped."""
        graph = self._graph
        pieces: list[Piece] = []
        expected = arrived = False
        for wire in graph.wires_into(node_id):
            output = self._outputs.get(wire.source)
            if graph.is_constant(wire):
                value = graph.nodes[wire.source].constant()
            elif wire.source in self._places:
                value = output.at(wire.source_port) if output else NOTHING
                if wire.source_port == "error":
                    value = self._failures.get(wire.source, NOTHING)
                if not graph.configures(wire):
                    expected = True
                    arrived = arrived or value is not NOTHING
            else:
                # A tool that nothing feeds gives nothing. An agent still takes the run's message.
                expected = expected or graph.nodes[node_id].group != "Think"
                continue
            if value is not NOTHING:
                piece = Piece.of(graph, wire, value)
                piece.attachments = output.attachments if output else ()
                pieces.append(piece)
        if expected and not arrived:
            return None
        if not any(piece.port == "text" for piece in pieces):
            pieces.append(self._message)
        if self._background:
            first = any(piece.by_default or piece.source == graph.start for piece in pieces)
            pieces[:0] = self._background if first else Inputs(self._background).task
        return Inputs(pieces)
