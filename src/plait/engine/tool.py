"""What a model can call."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from plait.engine.data import Piece, as_text
from plait.engine.outcome import NodeFailed
from plait.flow.graph import Graph
from plait.flow.node import Effect
from plait.models.messages import Attachment, Json, ToolSpec
from plait.store.grants import Subject
from plait.support.errors import PlaitError

if TYPE_CHECKING:
    from plait.engine.context import Context


class BadArguments(PlaitError):
    """A call that the model got wrong, and can correct."""


class ToolOutput(Struct, omit_defaults=True):
    text: str
    is_error: bool = False
    attachments: tuple[Attachment, ...] = ()
    seconds: float = 0


class Call(Struct):
    """One use of a tool."""

    ctx: "Context"
    key: str
    arguments: Json
    """As `Tool.parse` returned them."""
    basis: str | None = None
    """That of the preview which a person approved, if one did."""


class Preview(Struct):
    """What a call would do, for the person who is asked."""

    text: str
    basis: str | None = None
    """A digest of the state that it rests on, such as the file that would be replaced."""


def _unchanged(arguments: Json) -> Json:
    return arguments


class Tool(Struct, kw_only=True):
    spec: ToolSpec
    run: Callable[[Call], Awaitable[Any]]
    """Returns text, a `ToolOutput`, or anything that JSON can hold. Raises to fail."""
    parse: Callable[[Json], Json] = _unchanged
    """Checks a model's arguments. Raises `BadArguments`."""
    effects: frozenset[Effect] = frozenset()
    repeatable: bool = True
    """Running it again after a crash does no harm."""
    ask: bool = False
    """A person is asked even when its effects are granted."""
    about: Callable[[Call], Subject | None] | None = None
    """The command, folder or host of a call. A person may narrow a permission to it."""
    preview: Callable[[Call], Awaitable[Preview]] | None = None
    """Like `about`, it is used only if permission is lacking, and raises to fail the call."""
    takes_steps: bool = False
    """It records steps of its own, so a resume goes back inside it."""


def delegation(graph: Graph, node_id: str) -> Tool:
    """A node of the graph as a tool that takes a message."""
    node, inner = graph.nodes[node_id], graph.subflows.get(node_id)
    description = node.description or (inner and inner.description)
    message = {"type": "string", "description": "The request, with all that is needed to meet it."}
    parameters = {"type": "object", "properties": {"message": message}, "required": ["message"]}

    def parse(arguments: Json) -> Json:
        if "message" not in arguments:
            raise BadArguments("The argument `message` is missing.")
        return arguments

    async def run(call: Call) -> ToolOutput:
        child = call.ctx.child(node_id, call.key)
        child.in_loop = False
        request = Piece(as_text(call.arguments["message"]), call.ctx.graph.label(call.ctx.node_id))
        outcome = await child.attempt(child.with_values([request]))
        if isinstance(outcome, NodeFailed):
            return ToolOutput(str(outcome), is_error=True)
        if child.limit:
            return ToolOutput(f"{outcome.text}\n\n[Unfinished: it hit its {child.limit} limit.]")
        return ToolOutput(outcome.text)

    about = description or f"Hand a task to {graph.label(node_id)} and get the answer."
    spec = ToolSpec(node_id, about, parameters, "message")
    return Tool(spec=spec, run=run, parse=parse, takes_steps=True)
