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
    content_of,
    data_url,
    valid_arguments,
    valid_id,
    valid_name,
)
from plait.models.protocols.schemas import openai_format, tool_parameters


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
            body[self.traits.cap_field or self.provider.cap_field] = cap
        if effort := self.effort(request):
            body |= self._reasoning(effort)
        if (schema := self.output_schema(request)) and (named := openai_format(schema)):
            body["response_format"] = {"type": "json_schema", "json_schema": named}
        return body

    def _reasoning(self, effort: str) -> Json:
        match self.provider.effort_field:
            case "reasoning":
                return {"reasoning": {"effort": effort}}
            case "thinking" if effort == "none":
                return {"thinking": {"type": "disabled"}}
        return {"reasoning_effort": effort}

    def tool(self, tool: ToolSpec) -> Json:
        function = {"name": tool.name, "description": tool.description}
        return {
            "type": "function",
            "function": {**function, "parameters": tool_parameters(tool.parameters)},
        }

    def items(self, message: Message) -> list[Json]:
        if message.role == "assistant":
            return self._assistant(message)
        if message.role == "user":
            return [{"role": "user", "content": self._content(message.parts)}]
        items: list[Json] = []
        files: list[Part] = []
        for result in message.parts:
            if type(result) is ToolResult:
                call_id = valid_id(result.call_id, self.provider.call_id)
                items.append({"role": "tool", "tool_call_id": call_id, "content": result.text})
                if result.attachments:
                    files += Text(f"Files from {result.name}:"), *result.attachments
        if files:  # A tool message holds only text.
            items.append({"role": "user", "content": self._content(files)})
        return items

    def _assistant(self, message: Message) -> list[Json]:
        text, calls = message.text, message.calls
        item: Json = {"role": "assistant", "content": text}
        if self.provider.requires_reasoning:
            item["reasoning_content"] = ""
        if not calls:
            return [item] if text else []
        item["tool_calls"] = [self._call(call) for call in calls]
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

    def _content(self, parts: Iterable[Part]) -> str | list[Json]:
        return content_of(parts, _text, self._file)

    def _file(self, file: Attachment) -> Json:
        if file.is_image:
            return {"type": "image_url", "image_url": {"url": data_url(file)}}
        if not file.is_pdf:
            return _text(as_text(file))
        if self.provider.pdf_part == "document_url":
            return {"type": "document_url", "document_url": data_url(file)}
        name = file.name or "file.pdf"
        return {"type": "file", "file": {"filename": name, "file_data": data_url(file)}}


def _text(text: str) -> Json:
    return {"type": "text", "text": text}
