"""Another flow as a node."""

from typing import Annotated

from plait.engine import Context, Inputs, Output, Piece
from plait.engine.scheduler import Schedule
from plait.flow.node import Node, setting
from plait.nodes.start import default_message


class Subflow(Node):
    """Runs another flow file, as a step or as an agent's tool."""

    kind = "flow"
    title = "Flow"
    group = "Arrange"
    icon = "workflow"

    path: Annotated[str, setting("The flow's file, relative to this one.", editor="flow")]

    def subflow(self) -> str:
        return self.path

    async def run(self, ctx: Context, inputs: Inputs) -> Output:
        graph = ctx.graph.subflows[ctx.node_id]
        text = inputs.briefing or default_message(graph)
        message = Piece(text, "Message", attachments=inputs.attachments)
        return await Schedule(ctx, graph, message).finish()
