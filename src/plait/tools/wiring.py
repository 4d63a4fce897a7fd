"""For tools that do more as a step on a data wire than fill their main argument."""

from plait.engine import Context, Output, Tool
from plait.engine.calls import call_tool
from plait.flow.check import Check
from plait.flow.node import Node
from plait.models.messages import Json


def is_step(node: Node, ctx: Context) -> bool:
    """Whether this call comes from a wire, so that its result is data and not for a model."""
    return ctx.graph.node(ctx.node_id) is node


async def call_as_step(ctx: Context, tool: Tool, arguments: Json) -> Output:
    output = await call_tool(ctx, "call", tool, arguments, must_succeed=True)
    return Output(output.text, attachments=output.attachments)


def keep_to_steps(check: Check, **settings: object) -> None:
    """Refuses a step's settings on a node that only models call: they would limit nothing."""
    graph, node_id = check.graph, check.node_id
    if node_id in graph.called and not graph.wires_into(node_id):
        for name in (name for name, is_set in settings.items() if is_set):
            remedy = "Remove it, or wire text into this node."
            check.error(f"'{name}' applies to a step; a model chooses its own.", remedy, name)
