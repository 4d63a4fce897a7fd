"""What all four encoders share. Each message and tool is encoded once, however often it is sent."""

import hashlib
import re
from abc import ABC, abstractmethod
from base64 import b64encode
from collections.abc import Sequence
from urllib.parse import urlsplit

import msgspec
from msgspec import Raw, Struct

from plait.models.messages import (
    Attachment,
    Json,
    Message,
    Reasoning,
    Request,
    Text,
    ToolCall,
    ToolSpec,
)
from plait.models.providers import Provider
from plait.models.settings import ModelEntry

_to_json = msgspec.json.Encoder().encode
_read_object = msgspec.json.Decoder(dict[str, Raw]).decode
_TOOL_NAME = re.compile(r"[\w-]{1,64}", re.ASCII)


class Target(Struct, frozen=True):
    """The model that requests are for."""

    entry: ModelEntry
    provider: Provider


class Encoder(ABC):
    def __init__(self, target: Target) -> None:
        self.entry = target.entry
        self.provider = target.provider
        self.base = urlsplit(self.entry.base_url.strip())
        self.origin = f"{self.entry.api} {self.base.hostname} {self.entry.model_id}"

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
        return _to_json(self.body(request))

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
        most = self.entry.max_output
        return min(request.max_tokens, most) if request.max_tokens and most else request.max_tokens

    def temperature(self, request: Request) -> float | None:
        return None if self.entry.accepts_temperature is False else request.temperature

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


def data_url(attachment: Attachment) -> str:
    return f"data:{attachment.media_type};base64,{b64encode(attachment.data).decode()}"


def as_text(attachment: Attachment) -> str:
    """A file that is neither an image nor a PDF, for a protocol with no place for it."""
    name = attachment.name or "attachment"
    try:
        return f"[{name}]\n{attachment.data.decode('utf-8-sig')}"
    except UnicodeDecodeError:
        return f"[{name} was left out: this model cannot be sent {attachment.media_type}.]"
