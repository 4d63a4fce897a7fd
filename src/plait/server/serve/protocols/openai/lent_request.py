"""Turns a chat request into a neutral one, which any protocol can then carry to a provider."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from plait.agents.answers import INSTRUCTION, instruction_for
from plait.engine.data import as_text
from plait.models.messages import (
    Attachment,
    Json,
    Message,
    ReasoningEffort,
    Request,
    Text,
    ToolCall,
    ToolResult,
    ToolSpec,
)
from plait.server.serve.protocols.openai.errors import ChatError
from plait.server.serve.protocols.openai.request import ChatRequest, Turn
from plait.server.serve.relay.seals import unseal

SEAL_FORMAT = "plait-v1"

_EFFORTS: dict[str | None, ReasoningEffort] = {
    "none": "none",
    "minimal": "none",
    "low": "low",
    "medium": "medium",
    "high": "high",
    "xhigh": "high",
}


_Tokens = Annotated[int, Meta(ge=1, le=2**31)]


class _Function(Struct):
    name: str
    description: str | None = None
    parameters: Json | None = None


class _Tool(Struct):
    function: _Function


class _NamedSchema(Struct):
    schema: Json | None = None


class _Format(Struct):
    type: Literal["text", "json_object", "json_schema"]
    json_schema: _NamedSchema | None = None


class LentRequest(ChatRequest):
    """A flow chooses these for itself, so only a lent model reads them."""

    tools: list[_Tool] | None = None
    tool_choice: Any = None
    temperature: Annotated[float, Meta(ge=0, le=2)] | None = None
    max_tokens: _Tokens | None = None
    max_completion_tokens: _Tokens | None = None
    reasoning_effort: Literal["none", "minimal", "low", "medium", "high", "xhigh"] | None = None
    response_format: _Format | None = None


def neutral_request(chat: LentRequest, origin: str) -> Request:
    if chat.tool_choice not in (None, "auto", "none"):
        raise ChatError(400, "tool_choice can only be 'auto' or 'none' here.", param="tool_choice")
    system = "\n\n".join(t.text for t in chat.messages if t.role in ("system", "developer"))
    schema = _schema(chat.response_format)
    if schema and INSTRUCTION not in system:  # Not every provider can enforce a schema.
        system = f"{system}\n\n{instruction_for(as_text(schema))}".lstrip()
    return Request(
        system=system,
        messages=_messages(chat.messages, origin),
        tools=[
            ToolSpec(each.name, each.description or "", each.parameters or {"type": "object"})
            for each in (tool.function for tool in chat.tools or ())
        ],
        tools_off=chat.tool_choice == "none",
        temperature=chat.temperature,
        max_tokens=chat.max_completion_tokens or chat.max_tokens,
        output_schema=schema,
        reasoning_effort=_EFFORTS.get(chat.reasoning_effort),
    )


def _schema(wanted: _Format | None) -> Json | None:
    """It is the provider's to judge. Compiled and cached here, callers' schemas would pile up."""
    if wanted is None or wanted.type == "text":
        return None
    return (wanted.json_schema and wanted.json_schema.schema) or {"type": "object"}


def _messages(turns: list[Turn], origin: str) -> list[Message]:
    groups: list[tuple[Turn, list[Turn]]] = []
    for turn in turns:
        if turn.role == "tool" and groups:
            groups[-1][1].append(turn)
        elif turn.role in ("user", "assistant", "tool"):
            groups.append((turn, []))
    messages = []
    for turn, answers in groups:
        said = _assistant(turn, origin) if turn.role == "assistant" else _user(turn)
        names = {call.id: call.name for call in said.calls}
        if turn.role == "tool" or names.keys() != {each.tool_call_id for each in answers}:
            message = "Each tool call must be followed by the tool message that answers it."
            raise ChatError(400, message, param="messages")
        results = (ToolResult(t.tool_call_id, names[t.tool_call_id], t.text) for t in answers)
        messages += [said, Message("tool", tuple(results))] if answers else [said]
    if not (messages := [each for each in messages if each.parts]):
        raise ChatError(400, "There is no user message.", param="messages")
    return messages


def _user(turn: Turn) -> Message:
    parts: list[Text | Attachment] = turn.parts()
    return Message("user", tuple(parts))


def _assistant(turn: Turn, origin: str) -> Message:
    calls = [ToolCall(c.id, c.function.name, c.function.arguments) for c in turn.tool_calls or ()]
    for detail in turn.reasoning_details or ():
        whole = detail.get("format") == SEAL_FORMAT and unseal(str(detail.get("data")), origin)
        if whole and [call.id for call in whole.calls] == [call.id for call in calls]:
            return whole
    return Message("assistant", (*([Text(turn.text)] if turn.text else ()), *calls))
