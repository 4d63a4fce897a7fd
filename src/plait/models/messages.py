"""Conversations as Plait holds them, whatever protocol carries them. The journal stores these."""

from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct, field

Json = dict[str, Any]


class Opaque(Struct, frozen=True):
    """Data that goes back only to the provider that made it, such as a thinking signature."""

    origin: str
    data: Json


class _Part(Struct, frozen=True, omit_defaults=True, tag_field="type"):
    pass


class Text(_Part, frozen=True, tag="text"):
    text: str
    opaque: Opaque | None = None


class Reasoning(_Part, frozen=True, tag="reasoning"):
    text: str
    opaque: Opaque | None = None


class Attachment(_Part, frozen=True, tag="attachment"):
    media_type: str
    data: bytes
    name: str = ""

    @property
    def is_image(self) -> bool:
        """Of a kind that providers take. An SVG, say, is not."""
        return self.media_type in ("image/png", "image/jpeg", "image/gif", "image/webp")

    @property
    def is_pdf(self) -> bool:
        return self.media_type == "application/pdf"


class ToolCall(_Part, frozen=True, tag="tool_call"):
    id: str
    name: str
    arguments: str
    """As the model wrote them, so possibly empty or malformed."""
    opaque: Opaque | None = None


class ToolResult(_Part, frozen=True, tag="tool_result"):
    call_id: str
    name: str
    text: str
    is_error: bool = False
    attachments: tuple[Attachment, ...] = ()


Part = Text | Reasoning | Attachment | ToolCall | ToolResult


class Message(Struct, frozen=True, dict=True):
    """One turn. A `tool` message holds the results of all the calls in the turn before it.

    `__dict__` is there for encoders to cache in, so a long conversation encodes each message once.
    """

    role: Literal["user", "assistant", "tool"]
    parts: tuple[Part, ...]

    @property
    def text(self) -> str:
        return "".join([part.text for part in self.parts if type(part) is Text])

    @property
    def calls(self) -> list[ToolCall]:
        return [part for part in self.parts if type(part) is ToolCall]


class ToolSpec(Struct, frozen=True, dict=True):
    """A tool as a model sees it."""

    name: str
    description: str
    parameters: Json
    main: str | None = None
    """The argument that plain text fills, in a text trigger or from a data wire."""


ReasoningFormat = Literal["auto", "none", "think_tags", "reasoning_content"]
ReasoningEffort = Literal["none", "low", "medium", "high"]
ToolProtocol = Literal["auto", "native", "triggers"]


class Request(Struct, kw_only=True):
    system: str = ""
    messages: Sequence[Message]
    tools: Sequence[ToolSpec] = ()
    tools_off: bool = False
    """The model must answer in text. `tools` stay, since earlier turns refer to them."""
    temperature: float | None = None
    max_tokens: int | None = None
    output_schema: Json | None = None
    reasoning_effort: ReasoningEffort | None = None
    reasoning_format: ReasoningFormat = "auto"
    tool_protocol: ToolProtocol = "auto"
    verbose: bool = False


class Usage(Struct):
    input_tokens: int = 0
    """Cached input included."""
    output_tokens: int = 0
    """Reasoning included."""
    cost_usd: float | None = None

    @property
    def is_unpriced(self) -> bool:
        return self.cost_usd is None and bool(self.input_tokens or self.output_tokens)

    def add(self, other: "Usage") -> None:
        """A total that left out a call of unknown price would mislead, so it is unknown too."""
        unpriced = self.is_unpriced or other.is_unpriced
        self.input_tokens += other.input_tokens
        self.output_tokens += other.output_tokens
        if unpriced:
            self.cost_usd = None
        elif other.cost_usd is not None:
            self.cost_usd = round((self.cost_usd or 0) + other.cost_usd, 12)


class Reply(Struct, omit_defaults=True):
    message: Message
    usage: Usage = field(default_factory=Usage)
    counted: bool = True
    """False when the provider reported no usage."""
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    cut_off: bool = False
    """The output cap ended the reply."""
    model: str = ""
    out_of_credits: bool = False
    """That cap was a relay's, for want of credits."""
