"""AG-UI's `RunAgentInput`. What is not named here is ignored, as the protocol asks."""

from base64 import b64decode
from typing import Any, Literal

import msgspec
from msgspec import UNSET, Struct

from plait.models.messages import Attachment, Json
from plait.server.serve.errors import reject
from plait.server.serve.order import Order


class _Source(Struct, rename="camel"):
    type: str
    value: str
    mime_type: str | None = None


class _Part(Struct):
    type: str
    text: str = ""
    source: _Source | None = None


class _Turn(Struct):
    role: Literal["user", "assistant"]
    content: str | list[_Part] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n\n".join(part.text for part in self.content if part.text)
        return self.content or ""


class _Context(Struct):
    description: str
    value: str


class Answer(Struct):
    approved: bool
    text: str | None = None


class Resumption(Struct, rename="camel"):
    interrupt_id: str
    status: Literal["resolved", "cancelled"]
    payload: Answer | None = None


class RunInput(Struct, rename="camel"):
    thread_id: str
    run_id: str
    messages: list[Json]
    """As they came, since a snapshot must give them back."""
    context: list[_Context] | None = None
    forwarded_props: Any = None
    resume: list[Resumption] | None = None

    def order(self, flow: str) -> Order:
        said = [each for each in self.messages if each.get("role") in ("user", "assistant")]
        try:
            turns = msgspec.convert(said, list[_Turn])
            last = turns.pop() if turns and turns[-1].role == "user" else None
            files = _files(last) if last else []
        except ValueError as error:
            raise reject(400, "malformed", f"A message is malformed: {error}.") from None
        if turns and not last:
            raise reject(400, "malformed", "The conversation must end with a user message.")
        notes = "\n\n".join(f"{each.description}:\n{each.value}" for each in self.context or ())
        if notes:
            files.append(Attachment("text/plain", notes.encode(), "context"))
        props = self.forwarded_props if isinstance(self.forwarded_props, dict) else {}
        return Order(
            flow=flow,
            message=last.text if last else None,
            conversation=[{"role": turn.role, "content": turn.text} for turn in turns],
            attachments=files,
            session=_text(props.get("session")),
            user=_text(props.get("user")) or UNSET,
            timezone=_text(props.get("timezone")),
        )


def _files(turn: _Turn) -> list[Attachment]:
    """Inline images, PDFs and text. The protocol has a run skip what it cannot use."""
    parts = turn.content if isinstance(turn.content, list) else ()
    sources = [part.source for part in parts if part.source and part.source.type == "data"]
    files = [Attachment(each.mime_type or "", b64decode(each.value)) for each in sources]
    return [f for f in files if f.is_image or f.is_pdf or f.media_type.startswith("text/")]


def _text(value: Any) -> str | None:
    return value if isinstance(value, str) else None
