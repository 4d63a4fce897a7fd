"""What all four encoders share. Each message and tool is encoded once, however often it is sent."""

import hashlib
import re
from abc import ABC, abstractmethod
from base64 import b64encode
from collections.abc import Callable, Iterable, Sequence
from typing import ClassVar
from urllib.parse import urlsplit

import msgspec
from msgspec import Raw

from plait.models.failures import Failure
from plait.models.messages import (
    Attachment,
    Json,
    Message,
    Part,
    Reasoning,
    Request,
    Text,
    ToolCall,
    ToolSpec,
)
from plait.models.providers import Provider
from plait.models.settings import ModelEntry
from plait.models.traits import traits_of

_to_json = msgspec.json.Encoder().encode
_read_object = msgspec.json.Decoder(dict[str, Raw]).decode
THINKING_BUDGETS = {"none": 0, "low": 2048, "medium": 8192, "high": 24_576}
_TOOL_NAME = re.compile(r"[\w-]{1,64}", re.ASCII)


class Encoder(ABC):
    cache_write_markup: ClassVar[float] = 1
    """What a token costs to write to the prompt cache, as a multiple of the input price."""

    def __init__(self, entry: ModelEntry, provider: Provider) -> None:
        self.entry = entry
        self.provider = provider
        self.traits = traits = traits_of(entry.model_id)
        self.base = urlsplit(entry.base_url.strip())
        self.origin = f"{entry.api} {self.base.hostname} {entry.model_id}"
        self.max_output = entry.max_output or traits.max_output
        accepts = entry.accepts_temperature
        self.accepts_temperature = traits.accepts_temperature if accepts is None else accepts

    @abstractmethod
    def url(self) -> str: ...

    @abstractmethod
    def body(self, request: Request) -> Json: ...

    @abstractmethod
    def items(self, message: Message) -> list[Json]:
        """One message as the protocol's own: none, one or several."""

    @abstractmethod
    def tool(self, tool: ToolSpec) -> Json: ...

    def key_headers(self, key: str | None) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"} if key else {}

    def headers(self, key: str | None) -> dict[str, str]:
        both = [*self.key_headers(key).items(), *self.entry.headers.items()]
        return dict({name.lower(): (name, value) for name, value in both}.values())

    def encode(self, request: Request) -> bytes:
        try:
            return _to_json(self.body(request))
        except UnicodeEncodeError:
            detail = "the request holds text that is not valid Unicode"
            raise Failure("invalid", detail, remedy="Check the input's encoding.") from None

    def address(self, path: str, query: str = "") -> str:
        query = "&".join(filter(None, (self.base.query, query)))
        return self.base._replace(path=self.base.path.rstrip("/") + path, query=query).geturl()

    def conversation(self, messages: Sequence[Message]) -> list[Raw]:
        origin, encoded = self.origin, []
        for message in messages:
            cache = message.__dict__
            if (items := cache.get(origin)) is None:
                # Without its brackets, a list of items splices into the list around it.
                items = cache[origin] = Raw(_to_json(self.items(message))[1:-1])
            if items:
                encoded.append(items)
        return encoded

    def tools(self, request: Request) -> list[Raw]:
        for tool in request.tools:
            if self.origin not in tool.__dict__:
                tool.__dict__[self.origin] = Raw(_to_json(self.tool(tool)))
        return [tool.__dict__[self.origin] for tool in request.tools]

    def cap(self, request: Request) -> int | None:
        most = self.max_output
        return min(request.max_tokens, most) if request.max_tokens and most else request.max_tokens

    def temperature(self, request: Request) -> float | None:
        return request.temperature if self.accepts_temperature else None

    def effort(self, request: Request) -> str | None:
        return self.traits.nearest_effort(request.reasoning_effort)

    def output_schema(self, request: Request) -> Json | None:
        """The schema, if the server can enforce it in this request."""
        if request.output_schema is None:
            return None
        usual = self.provider.structured_output
        when = self.entry.structured_output or (
            usual if usual == "never" else self.traits.structured_output or usual
        )
        can = when == "always" or (when == "without_tools" and not request.tools)
        return request.output_schema if can else None

    def own(self, part: Text | Reasoning | ToolCall) -> Json | None:
        """The part's opaque data, if this very model made it."""
        return part.opaque.data if part.opaque and part.opaque.origin == self.origin else None


def given(**fields: object) -> Json:
    """The fields that have a value."""
    return {name: value for name, value in fields.items() if value is not None}


def valid_arguments(call: ToolCall) -> str:
    """Providers reject a conversation in which a call's arguments are not a JSON object."""
    try:
        _read_object(call.arguments)
    except (ValueError, RecursionError):
        return "{}"
    return call.arguments


def valid_name(name: str) -> str:
    """A model may call a tool by a name that its own provider would not take back."""
    if _TOOL_NAME.fullmatch(name):
        return name
    return re.sub(r"[^\w-]", "_", name[:64], flags=re.ASCII) or "unnamed"


def valid_id(call_id: str, pattern: str) -> str:
    """`call_id`, or a stand-in that every provider takes if this one would not take it."""
    if re.fullmatch(pattern, call_id):
        return call_id
    return hashlib.sha256(call_id.encode()).hexdigest()[:9]


def content_of(
    parts: Iterable[Part], text: Callable[[str], Json], file: Callable[[Attachment], Json]
) -> str | list[Json]:
    """A plain string, which every server takes, unless an image or a PDF needs a list."""
    pieces = [
        text(part.text) if isinstance(part, Text) else file(part)
        for part in parts
        if isinstance(part, Attachment) or (isinstance(part, Text) and part.text)
    ]
    is_plain = all("text" in piece for piece in pieces)
    return "\n\n".join([piece["text"] for piece in pieces]) if is_plain else pieces


def data_url(attachment: Attachment) -> str:
    return f"data:{attachment.media_type};base64,{b64encode(attachment.data).decode()}"


def inline_arguments(call: ToolCall) -> Raw:
    """For protocols that take the arguments as an object. Numbers stay as they were written."""
    return Raw(valid_arguments(call))


def as_text(attachment: Attachment) -> str:
    """A file that is neither an image nor a PDF, for a protocol with no place for it."""
    name = attachment.name or "attachment"
    try:
        return f"[{name}]\n{attachment.data.decode('utf-8-sig')}"
    except UnicodeDecodeError:
        return f"[{name} was left out: this model cannot be sent {attachment.media_type}.]"
