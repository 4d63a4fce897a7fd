"""Requests for `POST /v1beta/models/{model}:streamGenerateContent`."""

import re
from urllib.parse import quote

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
    valid_name,
)
from plait.models.protocols.schemas import tool_parameters, without_references

# Gemini rejects a call without a signature. This one is its stand-in for other models' calls.
_UNSIGNED = "skip_thought_signature_validator"


class RequestEncoder(Encoder):
    def url(self) -> str:
        version = "" if re.search(r"/v1(alpha|beta1?)?(/|$)", self.base.path) else "/v1beta"
        model = quote(self.entry.model_id.removeprefix("models/"), safe="")
        return self.address(f"{version}/models/{model}:streamGenerateContent", "alt=sse")

    def key_headers(self, key: str | None) -> dict[str, str]:
        return {"x-goog-api-key": key} if key else {}

    def body(self, request: Request) -> Json:
        body: Json = {"contents": self.conversation(request.messages)}
        if request.system:
            body["systemInstruction"] = {"parts": [{"text": request.system}]}
        if request.tools:
            body["tools"] = [{"functionDeclarations": self.tools(request)}]
            if request.tools_off:
                body["toolConfig"] = {"functionCallingConfig": {"mode": "NONE"}}
        config = given(
            temperature=self.temperature(request),
            maxOutputTokens=self.cap(request),
            thinkingConfig=self._thinking(request),
        )
        if schema := self.output_schema(request):
            config["responseMimeType"] = "application/json"
            config["responseJsonSchema"] = without_references(schema)
        return body | given(generationConfig=config or None)

    def tool(self, tool: ToolSpec) -> Json:
        schema = tool_parameters(tool.parameters)
        return {"name": tool.name, "description": tool.description, "parametersJsonSchema": schema}

    def items(self, message: Message) -> list[Json]:
        parts = [item for part in message.parts if (item := self._part(part))]
        calls = message.calls
        if calls and self.own(calls[0]) is None:
            next(part for part in parts if "functionCall" in part)["thoughtSignature"] = _UNSIGNED
        for result in message.parts:
            if type(result) is ToolResult:
                parts += map(_file, result.attachments)
        role = "model" if message.role == "assistant" else "user"
        return [{"role": role, "parts": parts}] if parts else []

    def _thinking(self, request: Request) -> Json | None:
        if (effort := self.effort(request)) is None:
            return None
        if self.traits.thinking == "budget" or effort == "none":
            return {"thinkingBudget": THINKING_BUDGETS[effort], "includeThoughts": effort != "none"}
        return {"thinkingLevel": effort.upper(), "includeThoughts": True}

    def _part(self, part: Part) -> Json | None:
        match part:
            case Text():
                own = self.own(part) or {}
                return {"text": part.text, **own} if part.text or own else None
            case Reasoning():
                signed = self.own(part)
                return signed and {"text": part.text, "thought": True, **signed}
            case Attachment():
                return _file(part)
            case ToolCall():
                name, arguments = valid_name(part.name), inline_arguments(part)
                call = {"id": part.id, "name": name, "args": arguments}
                return {"functionCall": call, **(self.own(part) or {})}
            case ToolResult():
                outcome = {"error" if part.is_error else "output": part.text}
                name = valid_name(part.name)
                return {"functionResponse": {"id": part.call_id, "name": name, "response": outcome}}


def _file(file: Attachment) -> Json:
    if file.is_image or file.is_pdf or file.media_type.startswith(("audio/", "video/")):
        return {"inlineData": {"mimeType": file.media_type, "data": file.data}}
    return {"text": as_text(file)}
