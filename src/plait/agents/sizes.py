"""Reckons how many tokens a request holds, for budgets and for providers that do not count."""

import string

import msgspec

from plait.engine.budget import InputSize
from plait.models.messages import Attachment, Message, Reply, Request, ToolCall, ToolResult

_PROSE = (string.ascii_letters + " ").encode()
_FRAMING = 8
# Providers add instructions of their own to a request with tools.
_MOST_TOOL_PREAMBLE = 550
_LIKELY_IMAGE = 1_600
_MOST_IMAGE = 50_000


def likely_tokens(text: bytes) -> int:
    """A little high for prose; digits, punctuation and other scripts take more tokens a byte."""
    dense = len(text.translate(None, _PROSE))
    return (len(text) - dense) // 4 + dense * 2 // 3 + 1


def measure(message: Message) -> InputSize:
    texts, files = [], []
    for part in message.parts:
        if isinstance(part, Attachment):
            files.append(part)
        elif isinstance(part, ToolCall):
            texts.append(f"{part.id} {part.name} {part.arguments}")
        else:
            texts.append(part.text)
            files += part.attachments if isinstance(part, ToolResult) else ()
    text, framing = "".join(texts).encode(), _FRAMING * len(message.parts)
    likely = sum(_LIKELY_IMAGE if file.is_image else len(file.data) // 4 for file in files)
    most = sum(_MOST_IMAGE if file.is_image else max(len(file.data), _MOST_IMAGE) for file in files)
    return InputSize(likely_tokens(text) + framing + likely, len(text) + 3 * framing + most)


class Sizer:
    """Starts from the provider's last count, and reckons only what has been added since."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._counted: tuple[Reply, int] | None = None

    def calibrate(self, reply: Reply) -> None:
        if reply.counted and reply.usage.input_tokens:
            self._counted = reply, len(self._request.messages) + 1

    def forget_count(self) -> None:
        self._counted = None

    def size(self) -> InputSize:
        request = self._request
        if self._counted:
            reply, length = self._counted
            # Sent back, a reply gains ids and framing, and may bring hidden reasoning with it.
            echoed = max(reply.usage.output_tokens, measure(reply.message).likely)
            likely = most = reply.usage.input_tokens + echoed
            added = request.messages[length:]
        else:
            head = request.system.encode() + b"".join(map(msgspec.json.encode, request.tools))
            likely, most = (
                likely_tokens(head),
                len(head) + _MOST_TOOL_PREAMBLE * bool(request.tools),
            )
            added = request.messages
        sizes = list(map(measure, added))
        return InputSize(likely + sum(s.likely for s in sizes), most + sum(s.most for s in sizes))
