"""Another flow as a node."""

from typing import Annotated

from plait.engine import Context, Inputs, Output, Piece
from plait.engine.scheduler import Schedule
from plait.flow.graph import Graph
from plait.flow.node import Node, setting


class Subflow(Node):
    """Runs another flow file, as a step or as an agent's tool."""

    kind = "flow"
    title = "Flow"
    group = "Arrange"
    icon = "workflow"

    path: Annotated[str, setting("The flow's file, relative to this one.", editor="flow")]

    def subflow(self) -> str:
        return self.path

    def can_stop_loop(self, graph: Graph) -> bool:
        own = (inner for id, inner in graph.subflows.items() if graph.nodes[id] is self)
        return any(inner.can_stop_loop for inner in own)

    async def run(self, ctx: Context, inputs: Inputs) -> Output:
        message = Piece(inputs.text, "Message", attachments=inputs.attachments)
        background = [piece for piece in inputs.pieces if piece.background]
        return await Schedule(ctx, ctx.graph.subflows[ctx.node_id], message, background).finish()
