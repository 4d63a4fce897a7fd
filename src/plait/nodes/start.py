"""Where a run begins."""

from typing import Annotated

from plait.engine import Context, Inputs, Output
from plait.flow.graph import Graph
from plait.flow.node import Node, setting
from plait.flow.ports import OutPort


class Input(Node):
    """Brings the run's message into the flow. A flow has exactly one."""

    kind = "input"
    title = "Message"
    group = "Start"
    icon = "message-square"
    role = "start"
    inputs = ()
    outputs = (OutPort("text", "The run's message."),)

    message: Annotated[str, setting("Used when the run brings none.", editor="multiline")] = ""

    async def run(self, ctx: Context, inputs: Inputs) -> Output:
        return Output(inputs.text, attachments=inputs.attachments)


def default_message(graph: Graph) -> str:
    start = graph.nodes.get(graph.start or "")
    return start.message if isinstance(start, Input) else ""
