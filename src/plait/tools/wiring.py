"""A tool as a step on a data wire: it takes another node's text, and its result is data."""

from plait.engine import Context, Output, Tool
from plait.engine.calls import call_tool, cut_at
from plait.flow.check import Check
from plait.flow.node import Node
from plait.models.messages import Json
from plait.support.errors import PlaitError

_IN_PLACE_OF_A_SLOT = {
    "query": "Write ? (in PostgreSQL, $1) with no quotes. The incoming text takes its place.",
    "url": "Remove 'url', and wire in a template that makes the address.",
    "arguments": "Remove it, and wire in a template that makes a JSON object of arguments.",
    "write_to": "Write a fixed path. To vary it, give an agent the files tool.",
}


def is_step(node: Node, ctx: Context) -> bool:
    """Whether this call comes from a wire, so that its result is data and not for a model."""
    return ctx.graph.node(ctx.node_id) is node


async def call_as_step(ctx: Context, tool: Tool, arguments: Json) -> Output:
    output = await call_tool(ctx, "call", tool, arguments, as_step=True)
    if most := cut_at(output):  # The next node would take a part for the whole.
        raise PlaitError(
            f"The call was made, but its result is over the {most:,} characters "
            "that a step can pass on. Ask for less at a time."
        )
    return Output(output.text, attachments=output.attachments)


def as_value(text: str) -> str:
    """The line end after a single line is no part of the value."""
    line = text.rstrip("\r\n")
    return text if "\n" in line else line


def keep_to_steps(check: Check, **settings: object) -> None:
    """Refuses a step's settings where they would not do what they seem to.

    They limit nothing on a node that only models call, and a `{{slot}}` in them is not filled.
    """
    graph, node_id = check.graph, check.node_id
    for name, value in settings.items():
        if slot := check.slot_in(value):
            cause = f"{slot} would be used as typed: only a template fills slots."
            check.error(cause, _IN_PLACE_OF_A_SLOT.get(name, "Write a fixed value."), name, since=2)
    if node_id in graph.called and not graph.wires_into(node_id):
        for name in (name for name, is_set in settings.items() if is_set):
            remedy = "Remove it, or wire text into this node."
            check.error(f"'{name}' applies to a step; a model chooses its own.", remedy, name)
