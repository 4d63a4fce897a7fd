"""Parts of a request that Plait adds unasked, and gives up if the provider will not take them."""

import re

from msgspec.structs import replace

from plait.models.messages import Message, Reasoning, Request


def concede(request: Request, complaint: str) -> Request | None:
    """`request` without what the provider's `complaint` is about, if it can do without that."""
    conceded = request
    if "bound to a different conversation" in complaint:
        # Claude takes its thinking back only behind the very same history, which may have been cut.
        conceded = replace(request, messages=list(map(_without_reasoning, request.messages)))
    elif "verified to generate reasoning summaries" in complaint:
        conceded = replace(request, reasoning_format="none")
    elif re.search("schema|grammar|response_format", complaint, re.IGNORECASE):
        # Providers enforce only schemas that are simple enough. The answer is checked either way.
        conceded = replace(request, output_schema=None)
    return None if conceded == request else conceded


def _without_reasoning(message: Message) -> Message:
    return Message(message.role, tuple(p for p in message.parts if type(p) is not Reasoning))
