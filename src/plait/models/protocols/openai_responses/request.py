"""Requests for `POST /responses`. Nothing is stored with the provider, so each is complete."""

from collections.abc import Iterable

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
    Encoder,
    as_text,
    content_of,
    data_url,
    given,
    valid_arguments,
    valid_id,
    valid_name,
)
from plait.models.protocols.schemas import openai_format, tool_parameters

_CALL_ID = r".{1,64}"
_LEAST_CAP = 16


class RequestEncoder(Encoder):
    def url(self) -> str:
        return self.address("/responses")

    def body(self, request: Request) -> Json:
        body = given(
            model=self.entry.model_id,
            instructions=request.system or None,
            input=self.conversation(request.messages),
            stream=True,
            store=False,
            temperature=self.temperature(request),
            max_output_tokens=self.cap(request),
        )
        if self.traits.efforts:
            body["include"] = ["reasoning.encrypted_content"]
        if request.tools:
            body["tools"] = self.tools(request)
            if request.tools_off:
                body["tool_choice"] = "none"
        if effort := self.effort(request):
            is_shown = effort != "none" and request.reasoning_format != "none"
            body["reasoning"] = given(effort=effort, summary="auto" if is_shown else None)
        if (schema := self.output_schema(request)) and (named := openai_format(schema)):
            body["text"] = {"format": {"type": "json_schema", **named}}
        return body

    def cap(self, request: Request) -> int | None:
        cap = super().cap(request)
        return cap and max(cap, _LEAST_CAP)

    def tool(self, tool: ToolSpec) -> Json:
        return {
            "type": "function",
            "name": tool.name,
            "description": tool.description,
            "parameters": tool_parameters(tool.parameters),
            "strict": False,  # Left unsaid, it would make every optional argument required.
        }

    def items(self, message: Message) -> list[Json]:
        if message.role == "user":
            return [{"role": "user", "content": _content(message.parts)}]
        # Reasoning is rejected unless what it led to follows it.
        parts = list(message.parts)
        while parts and type(parts[-1]) is Reasoning:
            parts.pop()
        return [item for part in parts if (item := self._item(part))]

    def _item(self, part: Part) -> Json | None:
        match part:
            case Text() if part.text:
                item = {"type": "message", "role": "assistant", "content": part.text}
                return item | (self.own(part) or {})
            case Reasoning():
                return self.own(part)
            case ToolCall():
                return {
                    "type": "function_call",
                    "call_id": valid_id(part.id, _CALL_ID),
                    "name": valid_name(part.name),
                    "arguments": valid_arguments(part),
                }
            case ToolResult():
                return {
                    "type": "function_call_output",
                    "call_id": valid_id(part.call_id, _CALL_ID),
                    "output": _content((Text(part.text), *part.attachments)),
                }
        return None


def _content(parts: Iterable[Part]) -> str | list[Json]:
    return content_of(parts, _text, _file)


def _text(text: str) -> Json:
    return {"type": "input_text", "text": text}


def _file(file: Attachment) -> Json:
    if file.is_image:
        return {"type": "input_image", "image_url": data_url(file), "detail": "auto"}
    if file.is_pdf:
        name = file.name or "file.pdf"
        return {"type": "input_file", "filename": name, "file_data": data_url(file)}
    return _text(as_text(file))
