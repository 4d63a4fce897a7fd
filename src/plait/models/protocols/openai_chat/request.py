"""Requests for `POST /chat/completions`."""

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
    data_url,
    valid_arguments,
    valid_id,
    valid_name,
)


class RequestEncoder(Encoder):
    def url(self) -> str:
        return self.address("/chat/completions")

    def body(self, request: Request) -> Json:
        system = [{"role": "system", "content": request.system}] if request.system else []
        messages = [*system, *self.conversation(request.messages)]
        body: Json = {"model": self.entry.model_id, "messages": messages, "stream": True}
        if self.provider.asks_for_usage:
            body["stream_options"] = {"include_usage": True}
        if request.tools:
            body["tools"] = self.tools(request)
            if request.tools_off:
                body["tool_choice"] = "none"
        if (temperature := self.temperature(request)) is not None:
            body["temperature"] = temperature
        if cap := self.cap(request):
            body[self.provider.cap_field] = cap
        return body

    def tool(self, tool: ToolSpec) -> Json:
        function = {"name": tool.name, "description": tool.description}
        return {"type": "function", "function": {**function, "parameters": tool.parameters}}

    def items(self, message: Message) -> list[Json]:
        if message.role == "assistant":
            return self._assistant(message)
        if message.role == "user":
            return [{"role": "user", "content": _content(message.parts)}]
        items: list[Json] = []
        files: list[Part] = []
        for result in message.parts:
            if type(result) is ToolResult:
                call_id = valid_id(result.call_id, self.provider.call_id)
                items.append({"role": "tool", "tool_call_id": call_id, "content": result.text})
                if result.attachments:
                    files += Text(f"Files from {result.name}:"), *result.attachments
        # A tool message holds only text.
        return [*items, {"role": "user", "content": _content(files)}] if files else items

    def _assistant(self, message: Message) -> list[Json]:
        text, calls = message.text, message.calls
        if not calls:
            return [{"role": "assistant", "content": text}] if text else []
        item = {"role": "assistant", "content": text, "tool_calls": list(map(self._call, calls))}
        if self.provider.requires_reasoning:
            item["reasoning_content"] = ""
        for part in message.parts:
            if type(part) is Reasoning and (own := self.own(part)):
                match own:
                    case {"details": details}:
                        item["reasoning_details"] = details
                    case {"field": "content"}:
                        thinking = {"type": "thinking", "thinking": [_text(part.text)]}
                        item["content"] = [thinking, _text(text)] if text else [thinking]
                    case {"field": name}:
                        item[name] = part.text
        return [item]

    def _call(self, call: ToolCall) -> Json:
        return {
            "id": valid_id(call.id, self.provider.call_id),
            "type": "function",
            "function": {"name": valid_name(call.name), "arguments": valid_arguments(call)},
            **(self.own(call) or {}),
        }


def _content(parts: Iterable[Part]) -> str | list[Json]:
    pieces = [
        _text(part.text) if isinstance(part, Text) else _file(part)
        for part in parts
        if isinstance(part, Text | Attachment)
    ]
    if all(piece["type"] == "text" for piece in pieces):
        return "\n\n".join([piece["text"] for piece in pieces])
    return [piece for piece in pieces if piece.get("text") != ""]


def _text(text: str) -> Json:
    return {"type": "text", "text": text}


def _file(file: Attachment) -> Json:
    if file.is_image:
        return {"type": "image_url", "image_url": {"url": data_url(file)}}
    if file.is_pdf:
        name = file.name or "file.pdf"
        return {"type": "file", "file": {"filename": name, "file_data": data_url(file)}}
    return _text(as_text(file))
