"""A spark is a run of one agent of a flow. It outlives the run that started it."""

import asyncio
from typing import TYPE_CHECKING

from plait.engine.context import Context
from plait.engine.data import Inputs, Output, Piece

if TYPE_CHECKING:
    from plait.engine.run import Run

at_work: dict["Run", asyncio.AbstractEventLoop] = {}


class Errand:
    """What a spark's run does in place of scheduling the graph."""

    def __init__(self, root: Context, agent: str, task: Piece) -> None:
        ctx, graph = root, root.graph
        for node_id in agent.split("/"):
            ctx = ctx.child(node_id, graph=graph).make_final()
            ctx.contribute()
            graph = graph.subflows.get(node_id, graph)
        prompts = [piece for piece in ctx.with_values([]).pieces if piece.port == "prompt"]
        self._ctx = ctx
        self._inputs = Inputs([task, *prompts])
        self._output = Output("")

    async def finish(self) -> None:
        self._output = await self._ctx.activate(self._inputs)

    def result(self) -> Output:
        return self._output


def sparks_here() -> list["Run"]:
    """Those at work on the running loop."""
    here = asyncio.get_running_loop()
    return [spark for spark, loop in at_work.copy().items() if loop is here]


async def finish_sparks() -> None:
    """Wait for the sparks that runs on this event loop have started."""
    while sparks := sparks_here():
        await sparks[0]
