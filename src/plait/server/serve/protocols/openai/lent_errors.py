"""What a borrower is told when a lent model's call fails.

A provider's text may name the lender's organisation, key or server, so it goes to the log alone.
"""

import math
import re

from plait.models.messages import Request
from plait.models.model import Model, ModelError
from plait.server.serve.protocols.openai.errors import ChatError

# The parts of a request, and the words that providers have for each.
_PARTS = {
    "temperature": r"temperature",
    "max_tokens": r"max_?(completion_?|output_?)?tokens",
    "reasoning_effort": r"reasoning|thinking",
    "response_format": r"response_?(format|(json_?)?schema)|json_schema|(text|output_\w+)\.format",
    "tools": r"\btools?\b|tool_choice|input_schema|\bfunctions?\b|function_?declarations",
    "images or files": r"\b(images?|image_url|files?|pdf|document|media_type|mime_?type)\b",
    "messages": r"\b(messages|contents|roles?)\b|\binput\[",
}


def told_of(error: ModelError, model: Model, request: Request, call_id: str) -> ChatError:
    told = _by_kind(error, model, request)
    told.message += f" The relay's log has the cause, under call {call_id}."
    if error.retry_after is not None:
        told.headers["Retry-After"] = str(math.ceil(error.retry_after))
    return told


def _by_kind(error: ModelError, model: Model, request: Request) -> ChatError:
    match error.kind:
        case "context":
            size = f" of {model.context:,} tokens" if model.context else ""
            message = f"The request is longer than the model's context window{size}."
            return ChatError(400, message, "context_length_exceeded", "messages")
        case "refusal":
            message = "The provider's content filter refused the request."
            return ChatError(400, message, "content_filter")
        case "invalid":
            blamed = ", ".join(_blamed_in(error.detail, request))
            over = f", over its {blamed}" if blamed else ""
            return ChatError(400, f"The provider rejected the request{over}.", "provider_rejected")
        case "rate_limit":
            return ChatError(429, "The relay's provider is rate limited.", "rate_limit_exceeded")
        case "unavailable":
            return ChatError(503, "The relay's provider is unavailable.", "provider_unavailable")
    message = "The relay cannot use its provider. Tell the relay's operator."
    return ChatError(424, message, "provider_failed")


def _blamed_in(detail: str, request: Request) -> list[str]:
    """The parts of the request that the provider mentions, in words that the caller has already."""
    parts = [part for part, words in _PARTS.items() if re.search(words, detail, re.IGNORECASE)]
    quoted = set(re.findall(r"""['"`]([\w.-]+)['"`]""", detail))
    tools = [f"tool '{tool.name}'" for tool in request.tools if tool.name in quoted]
    return tools or parts
