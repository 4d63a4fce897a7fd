"""Puts tools, calls and results into plain text, for a model that knows nothing of them."""

import json
import re
from collections.abc import Mapping

from msgspec.structs import replace

from plait.models.messages import Message, Request, Text, ToolCall, ToolResult, ToolSpec
from plait.models.triggers.reading import OPENING, decoded, properties_of

_HOW_TO_CALL = (
    "You have tools. To use one, write its trigger as shown below, with your own text in place "
    "of the part in <>, and stop. You will then be given the result."
)
_WHEN_TO_CALL = "If a tool fits the message, begin your reply with its trigger."
# Without a word after its results, a small model calls the same tool again, or guesses.
_AFTER_RESULTS = "Now give your answer {form}, unless you still need another tool."
_AFTER_ERRORS = "Use the tool again with corrected input. If you cannot, say what went wrong."
_TOOLS_OFF = "No tool can be used now. Answer with what you have."


def without_tools(request: Request, tools: Mapping[str, ToolSpec]) -> Request:
    calling = not request.tools_off
    sections = [request.system]
    if calling:
        sections.append("\n".join([_HOW_TO_CALL, *map(_listing, tools.values()), _WHEN_TO_CALL]))
        # A server that enforced the schema would leave the model no way to write a trigger.
        if request.output_schema is not None:
            schema = json.dumps(request.output_schema, ensure_ascii=False)
            sections.append(f"Your final answer must be JSON that fits this schema: {schema}")
    else:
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
    """The space matters: ":(" is one token, so a model that wrote ":" drops the bracket."""
    properties = properties_of(tool)
    if not properties:
        return f"{OPENING}{tool.name}] {tool.description}"
    if list(properties) == [tool.main]:
        return f"{OPENING}{tool.name}: <{tool.main}>] {tool.description}"
    schema = json.dumps(tool.parameters, ensure_ascii=False)
    return f"{OPENING}{tool.name}: <JSON object>] {tool.description} The JSON's schema: {schema}"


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
    if request.tools_off:
        return _TOOLS_OFF
    if any(result.is_error for result in results):
        return _AFTER_ERRORS
    form = "in a plain sentence" if request.output_schema is None else "as JSON"
    return _AFTER_RESULTS.format(form=form)


def _write_result(result: ToolResult) -> str:
    return f"{'Error from' if result.is_error else 'Result of'} {result.name}: {result.text}"


def _write_call(call: ToolCall, tool: ToolSpec | None) -> str:
    """In the form that the listing shows, since a model copies its own earlier turns."""
    if call.arguments.startswith(OPENING):
        return call.arguments
    text, value = call.arguments, decoded(call.arguments)
    if not text or value == {}:
        return f"{OPENING}{call.name}]"
    if tool and tool.main and isinstance(value, dict) and list(value) == [tool.main]:
        main = value[tool.main]
        if isinstance(main, str) and not re.search(r'^[{"]|[][]', main):
            text = main
    return f"{OPENING}{call.name}: {text}]"
