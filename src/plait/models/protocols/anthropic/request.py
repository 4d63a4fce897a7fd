"""Requests for `POST /v1/messages`."""

from collections.abc import Sequence
from itertools import takewhile

from msgspec.structs import replace

from plait.models.messages import (
    Attachment,
    Json,
    Message,
    Part,
    Reasoning,
    Request,
    Text,
    ToolCall,
    ToolResult,
    ToolSpec,
)
from plait.models.protocols.encoder import (
    THINKING_BUDGETS,
    Encoder,
    as_text,
    given,
    inline_arguments,
    valid_id,
    valid_name,
)
from plait.models.protocols.schemas import strict, tool_parameters

_CALL_ID = r"[a-zA-Z0-9_-]+"
_CACHE = {"type": "ephemeral"}
_USUAL_CAP = 4096
_LEAST_THINKING = 1024
_MOST_OPTIONAL_PROPERTIES = 24


class RequestEncoder(Encoder):
    cache_write_markup = 1.25

    def url(self) -> str:
        return self.address("/v1/messages")

    def key_headers(self, key: str | None) -> dict[str, str]:
        return {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {})

    def body(self, request: Request) -> Json:
        cap = self.cap(request) or self.max_output or _USUAL_CAP
        body: Json = {
            "model": self.entry.model_id,
            "max_tokens": cap,
            "messages": self.conversation(_with_distinct_ids(request.messages)),
            "stream": True,
        }
        if request.system.strip():
            body["system"] = [{**_text(request.system), "cache_control": _CACHE}]
        if request.tools:
            body["tools"] = self.tools(request)
            if request.tools_off:
                body["tool_choice"] = {"type": "none"}
        if request.tools or len(request.messages) > 1:
            # Writing to the cache costs extra, so a lone question is not written.
            body["cache_control"] = _CACHE
        thinking, effort = self._thinking(request, cap)
        is_thinking = thinking is not None and thinking["type"] != "disabled"
        if (temperature := self.temperature(request)) is not None and not is_thinking:
            body["temperature"] = min(temperature, 1)
        schema = self.output_schema(request)
        schema = schema and strict(schema, optional=_MOST_OPTIONAL_PROPERTIES)
        shape = {"type": "json_schema", "schema": schema} if schema else None
        output = given(effort=effort, format=shape)
        return body | given(thinking=thinking, output_config=output or None)

    def tool(self, tool: ToolSpec) -> Json:
        schema = tool_parameters(tool.parameters)
        return {"name": tool.name, "description": tool.description, "input_schema": schema}

    def items(self, message: Message) -> list[Json]:
        blocks = [block for part in message.parts if (block := self._block(part))]
        if all(block["type"].endswith("thinking") for block in blocks):
            return []
        role = "assistant" if message.role == "assistant" else "user"
        return [{"role": role, "content": blocks}]

    def _thinking(self, request: Request, cap: int) -> tuple[Json | None, str | None]:
        """The `thinking` setting, and the effort that goes with it."""
        match effort := self.effort(request):
            case None:
                return None, None
            case "none":
                return {"type": "disabled"}, None
        if self.traits.thinking == "level":
            return {"type": "adaptive", "display": "summarized"}, effort
        budget = min(THINKING_BUDGETS[effort], cap * 3 // 4)
        if budget < _LEAST_THINKING or not self._can_think(request.messages):
            return None, None
        return {"type": "enabled", "budget_tokens": budget}, None

    def _can_think(self, messages: Sequence[Message]) -> bool:
        """Thinking cannot begin midway through a turn, such as one that another model began."""
        turn = list(takewhile(lambda message: message.role != "user", reversed(messages)))
        return not turn or any(type(p) is Reasoning and self.own(p) for p in turn[-1].parts)

    def _block(self, part: Part) -> Json | None:
        match part:
            case Text():
                return _text(part.text) if part.text.strip() else None
            case Attachment():
                return _file(part)
            case Reasoning():
                own = self.own(part)
                if own and "signature" in own:
                    return {"type": "thinking", "thinking": part.text, **own}
                return own and {"type": "redacted_thinking", **own}
            case ToolCall():
                return {
                    "type": "tool_use",
                    "id": valid_id(part.id, _CALL_ID),
                    "name": valid_name(part.name),
                    "input": inline_arguments(part),
                }
            case ToolResult():
                text = part.text if part.text.strip() else "(no output)"
                files = [_file(file) for file in part.attachments]
                return {
                    "type": "tool_result",
                    "tool_use_id": valid_id(part.call_id, _CALL_ID),
                    "content": [_text(text), *files] if files else text,
                    "is_error": part.is_error,
                }


def _text(text: str) -> Json:
    return {"type": "text", "text": text}


def _file(file: Attachment) -> Json:
    if not (file.is_image or file.is_pdf):
        return _text(as_text(file))
    source = {"type": "base64", "media_type": file.media_type, "data": file.data}
    return {"type": "image" if file.is_image else "document", "source": source}


def _with_distinct_ids(messages: Sequence[Message]) -> list[Message]:
    """Some servers number their calls afresh in each reply, which Anthropic rejects."""
    distinct: list[Message] = []
    seen: set[str] = set()
    suffix = ""
    for position, message in enumerate(messages):
        if message.role == "assistant":
            if (ids := message.__dict__.get("call ids")) is None:
                ids = message.__dict__["call ids"] = [call.id for call in message.calls]
            suffix = "" if seen.isdisjoint(ids) else f"_{position}"
            seen.update(ids)
        distinct.append(_renamed(message, suffix) if suffix else message)
    return distinct


def _renamed(message: Message, suffix: str) -> Message:
    def rename(part: Part) -> Part:
        if type(part) is ToolCall:
            return replace(part, id=part.id + suffix)
        return replace(part, call_id=part.call_id + suffix) if type(part) is ToolResult else part

    if suffix not in message.__dict__:
        message.__dict__[suffix] = Message(message.role, tuple(map(rename, message.parts)))
    renamed: Message = message.__dict__[suffix]
    return renamed
