"""Tool calls for a model that has none: it writes `[TRIGGER:tool:arguments]` in its answer."""

import json
import re
import uuid
from collections.abc import Awaitable, Callable, Mapping

from msgspec.structs import replace

from plait.models.messages import (
    Message,
    Part,
    Reply,
    Request,
    Text,
    ToolCall,
    ToolResult,
    ToolSpec,
)
from plait.models.model import DeltaKind, OnDelta

Stream = Callable[[Request, OnDelta], Awaitable[Reply]]

_OPENING = "[TRIGGER:"
_SIGNIFICANT = re.compile(r'[][\\":]|[^][\\":\s]+')

_HOW_TO_CALL = (
    "You have tools. To use one, write its trigger as shown below, with your own text in place "
    "of the part in <>, and stop. You will then be given the result."
)
_WHEN_TO_CALL = "If a tool fits the message, begin your reply with its trigger."
# Without a word after its results, a small model calls the same tool again, or guesses.
_AFTER_RESULTS = "Now give your answer {form}, unless you still need another tool."
_AFTER_ERRORS = "Use the tool again with corrected input. If you cannot, say what went wrong."
_TOOLS_OFF = "No tool can be used now. Answer with what you have."


async def stream_with_triggers(stream: Stream, request: Request, on_delta: OnDelta) -> Reply:
    """Call `stream` in plain text, and return what a model with tool calling would have."""
    tools = {tool.name: tool for tool in request.tools}
    plain = _without_tools(request, tools)
    if not tools:
        return await stream(plain, on_delta)
    live = _Scanner()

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

    whole = _Scanner()
    answer = whole.feed(reply.message.text) + whole.finish()
    if not whole.triggers:
        return reply
    parts: list[Part] = [part for part in reply.message.parts if type(part) is not Text]
    if answer:
        parts.append(Text(answer))
    if not request.tools_off:
        parts += [_read_call(trigger, tools) for trigger in whole.triggers]
    return replace(reply, message=Message("assistant", tuple(parts)))


class _Trigger:
    """Collects what follows an opening, up to the bracket that matches it."""

    def __init__(self) -> None:
        self.closed = False
        self._pieces: list[str] = []
        self._depth = 1
        self._named = False
        self._is_json: bool | None = None
        self._in_string = False
        self._escaped = False

    @property
    def body(self) -> str:
        return "".join(self._pieces)

    def feed(self, text: str, start: int) -> int:
        """Read `text` from `start`, and return where this trigger's part of it ends."""
        for found in _SIGNIFICANT.finditer(text, start):
            self._step(found[0][0])
            if self.closed:
                self._pieces.append(text[start : found.start()])
                return found.end()
        self._pieces.append(text[start:])
        return len(text)

    def _step(self, character: str) -> None:
        if not self._named:
            self._named = character == ":"
        elif self._is_json is None:
            self._is_json = character in '{"'
        if self._escaped:
            self._escaped = False
        elif self._in_string:
            self._escaped = character == "\\"
            self._in_string = character != '"'
        elif character == '"':
            # In plain text a quote may be an inch mark, so only JSON has strings.
            self._in_string = bool(self._is_json)
        elif character in "[]":
            self._depth += 1 if character == "[" else -1
            self.closed = self._depth == 0


class _Scanner:
    """Splits text, fed in any pieces, into the answer and the triggers.

    The answer ends at the first trigger: whatever follows was written without knowing the result.
    """

    def __init__(self) -> None:
        self.triggers: list[_Trigger] = []
        self._held = ""

    def feed(self, piece: str) -> str:
        """Returns the text that is now known to be answer."""
        text, self._held = self._held + piece, ""
        answer, position = "", 0
        while position < len(text):
            if self.triggers and not self.triggers[-1].closed:
                position = self.triggers[-1].feed(text, position)
                continue
            opening = text.find(_OPENING, position)
            if opening < 0:
                bracket = text.rfind("[", position)
                if bracket >= 0 and _OPENING.startswith(text[bracket:]):
                    text, self._held = text[:bracket], text[bracket:]
                return answer if self.triggers else text
            if not self.triggers:
                answer = text[:opening]
            self.triggers.append(_Trigger())
            position = opening + len(_OPENING)
        return answer

    def finish(self) -> str:
        """Returns the last of the answer, held back because it looked like an opening."""
        return "" if self.triggers else self._held


def _read_call(trigger: _Trigger, tools: Mapping[str, ToolSpec]) -> ToolCall:
    name, _, text = (part.strip() for part in trigger.body.partition(":"))
    # An unclosed trigger may be cut short, so it must not run. As it is, it is not valid JSON.
    arguments = _as_json(text, tools.get(name)) if trigger.closed else _OPENING + trigger.body
    return ToolCall(f"call_{uuid.uuid4().hex[:24]}", name, arguments)


def _as_json(text: str, tool: ToolSpec | None) -> str:
    """A trigger's arguments as JSON. What makes no sense is left for the loop to report."""
    if not text:
        return "{}"
    if text.startswith("{") or tool is None:
        return text
    properties = tool.parameters.get("properties", {})
    if tool.main is None:
        return text if properties else "{}"
    value = _decoded(text)
    wanted = properties.get(tool.main, {}).get("type", "string")
    if not isinstance(value, str) and "string" in wanted:
        value = text
    return json.dumps({tool.main: value}, ensure_ascii=False)


def _decoded(text: str) -> object:
    """The value of `text` if it is JSON, or else the text."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _without_tools(request: Request, tools: Mapping[str, ToolSpec]) -> Request:
    calling = bool(tools) and not request.tools_off
    sections = [request.system]
    if calling:
        sections.append("\n".join([_HOW_TO_CALL, *map(_listing, tools.values()), _WHEN_TO_CALL]))
        # A server that enforced the schema would leave the model no way to write a trigger.
        if request.output_schema is not None:
            schema = json.dumps(request.output_schema, ensure_ascii=False)
            sections.append(f"Your final answer must be JSON that fits this schema: {schema}")
    elif tools:
        sections.append(_TOOLS_OFF)
    return replace(
        request,
        system="\n\n".join(filter(None, sections)),
        messages=[_as_text(message, tools, request) for message in request.messages],
        tools=(),
        tools_off=False,
        output_schema=None if calling else request.output_schema,
    )


def _listing(tool: ToolSpec) -> str:
    properties = tool.parameters.get("properties", {})
    if not properties:
        return f"{_OPENING}{tool.name}] {tool.description}"
    if list(properties) == [tool.main]:
        return f"{_OPENING}{tool.name}:<{tool.main}>] {tool.description}"
    schema = json.dumps(tool.parameters, ensure_ascii=False)
    return f"{_OPENING}{tool.name}:<JSON object>] {tool.description} The JSON's schema: {schema}"


def _as_text(message: Message, tools: Mapping[str, ToolSpec], request: Request) -> Message:
    if message.role == "tool":
        results = [part for part in message.parts if type(part) is ToolResult]
        text = "\n\n".join([*map(_write_result, results), _what_next(results, request)])
        files = [file for result in results for file in result.attachments]
        return Message("user", (Text(text), *files))
    if calls := message.calls:
        triggers = "\n".join(_write_call(call, tools.get(call.name)) for call in calls)
        return Message("assistant", (Text(message.text + triggers),))
    return message


def _what_next(results: list[ToolResult], request: Request) -> str:
    if request.tools_off or not request.tools:
        return _TOOLS_OFF
    if any(result.is_error for result in results):
        return _AFTER_ERRORS
    form = "in a plain sentence" if request.output_schema is None else "as JSON"
    return _AFTER_RESULTS.format(form=form)


def _write_result(result: ToolResult) -> str:
    return f"{'Error from' if result.is_error else 'Result of'} {result.name}: {result.text}"


def _write_call(call: ToolCall, tool: ToolSpec | None) -> str:
    """In the form that the listing shows, since a model copies its own earlier turns."""
    if call.arguments.startswith(_OPENING):
        return call.arguments
    text, value = call.arguments, _decoded(call.arguments)
    if not text or value == {}:
        return f"{_OPENING}{call.name}]"
    if tool and tool.main and isinstance(value, dict) and list(value) == [tool.main]:
        main = value[tool.main]
        if isinstance(main, str) and not re.search(r'^[{"]|[][]', main):
            text = main
    return f"{_OPENING}{call.name}:{text}]"
