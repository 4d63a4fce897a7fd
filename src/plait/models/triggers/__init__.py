"""Tool calls for a model that has none: it writes `[TRIGGER:tool:arguments]` in its answer."""

from collections.abc import Awaitable, Callable

from msgspec.structs import replace

from plait.models.messages import Message, Part, Reply, Request, Text
from plait.models.model import DeltaKind, OnDelta
from plait.models.triggers.reading import Scanner, read_call
from plait.models.triggers.writing import without_tools

Stream = Callable[[Request, OnDelta], Awaitable[Reply]]


async def stream_with_triggers(stream: Stream, request: Request, on_delta: OnDelta) -> Reply:
    """Call `stream` in plain text, and return what a model with tool calling would have."""
    tools = {tool.name: tool for tool in request.tools}
    plain = without_tools(request, tools)
    live = Scanner()

    def show(text: str) -> None:
        if text:
            on_delta("message", text)

    def hide_triggers(kind: DeltaKind, text: str) -> None:
        if kind == "message":
            show(live.feed(text))
        else:
            on_delta(kind, text)

    reply = await stream(plain, hide_triggers)
    show(live.finish())

    whole = Scanner()
    answer = whole.feed(reply.message.text) + whole.finish()
    if not whole.triggers:
        return reply
    parts: list[Part] = [part for part in reply.message.parts if type(part) is not Text]
    if answer:
        parts.append(Text(answer))
    if not request.tools_off:
        parts += [read_call(trigger, tools) for trigger in whole.triggers]
    return replace(reply, message=Message("assistant", tuple(parts)))
