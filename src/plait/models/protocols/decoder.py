"""What all four decoders share: server-sent events in, a reply out."""

import os
from abc import ABC, abstractmethod
from codecs import BOM_UTF8
from typing import Annotated, Any, ClassVar, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct, field

from plait.models.failures import Failure, from_response
from plait.models.messages import (
    Json,
    Message,
    Opaque,
    Part,
    Reasoning,
    Reply,
    Text,
    ToolCall,
    Usage,
)
from plait.models.model import OnDelta
from plait.support.jsontext import NotJson, decode

MAX_EVENT_BYTES = 16_000_000
MAX_STREAM_BYTES = 128_000_000
_OPENING_BYTES = 4096
_LONGEST_REFUSAL = 4096

Count = Annotated[int, Meta(ge=0, le=2**40)]
"""Of tokens. A negative one would pay money back into a budget."""


class InputDetails(Struct, gc=False):
    """As both of OpenAI's protocols report them."""

    cached_tokens: Count | None = None
    cache_write_tokens: Count | None = None


def arguments_text(arguments: Any) -> str:
    """Arguments are meant to be a string of JSON, but some servers send the object."""
    return arguments if isinstance(arguments, str) else msgspec.json.encode(arguments).decode()


class Draft(Struct):
    """A part of the reply that is still arriving."""

    kind: Literal["text", "reasoning", "call"]
    pieces: list[str] = field(default_factory=list)
    id: str = ""
    name: str = ""
    opaque: Json | None = None


D = TypeVar("D", bound=Draft)


class Decoder(ABC):
    """Give it bytes with `feed`, then `close` it and take the `reply`. All may raise `Failure`."""

    parser: ClassVar[msgspec.json.Decoder[Any]]
    done_is_finish: ClassVar[bool] = False
    """Whether `[DONE]` alone shows that the reply is whole."""

    def __init__(self, origin: str) -> None:
        self.origin = origin
        self.drafts: list[Draft] = []
        self.new_text: list[str] = []
        self.new_reasoning: list[str] = []
        self.usage: Usage | None = None
        self.cached_tokens = 0
        self.cache_write_tokens = 0
        self.cut_off = False
        self.out_of_credits = False
        self.refusal: str | None = None
        self.events = 0
        self.is_finished = False
        """The reply is whole, though its usage may still follow."""
        self.has_ended = False
        """Nothing more will follow."""
        self._size = 0
        self._opening = b""
        self._has_read = False
        self._unended = bytearray()
        self._unparsed = bytearray()

    @abstractmethod
    def handle(self, event: Any) -> None:
        """Take in one event, as `parser` decoded it."""

    def feed(self, data: bytes) -> None:
        if self.has_ended:
            return
        if not self.events and self._size < _OPENING_BYTES:
            self._opening += data[: _OPENING_BYTES - self._size]
        self._size += len(data)
        if end := data.rfind(b"\n") + 1:
            lines = bytes(self._unended) + data[:end] if self._unended else data[:end]
            self._unended[:] = data[end:]
            self._read(lines)
        else:
            self._unended += data
        waiting = len(self._unended) + len(self._unparsed)
        if waiting > MAX_EVENT_BYTES or self._size > MAX_STREAM_BYTES:
            remedy = "Check the server, or set max_tokens."
            raise Failure("invalid", "its reply is too large, and may be endless", remedy=remedy)

    def close(self) -> None:
        """No more bytes will come. The last line counts if it is whole, even without its end."""
        if self._unended and not self.has_ended:
            self._read(bytes(self._unended))
        if self.is_finished:
            return
        opening = self._opening.strip()
        if self.events or not opening.startswith((b"{", b"[", b"<")):
            raise Failure("unavailable", "its reply ended before it was whole")
        if b'"error"' in opening:
            raise from_response(200, {}, opening)
        detail = "its server did not answer with a stream"
        raise Failure("invalid", detail, remedy="Check its api and base_url.")

    def flush(self, on_delta: OnDelta) -> None:
        """Pass on what has arrived since the last flush."""
        if self.new_reasoning:
            text = "".join(self.new_reasoning)
            self.new_reasoning.clear()
            on_delta("reasoning", text)
        if self.new_text:
            text = "".join(self.new_text)
            self.new_text.clear()
            on_delta("message", text)

    def reply(self) -> Reply:
        reply = Reply(
            self.message(),
            self.usage or Usage(),
            self.usage is not None,
            self.cached_tokens,
            self.cache_write_tokens,
            self.cut_off,
            out_of_credits=self.out_of_credits,
        )
        if self.refusal is None:
            return reply
        failure = Failure("refusal", self.refusal)
        failure.billed = reply
        raise failure

    def message(self) -> Message:
        parts: list[Part] = []
        ids = set()
        for draft in self.drafts:
            text = "".join(draft.pieces)
            opaque = None if draft.opaque is None else Opaque(self.origin, _shallow(draft.opaque))
            if draft.kind == "call":
                if not draft.id or draft.id in ids:
                    draft.id = f"call_{os.urandom(8).hex()}"
                ids.add(draft.id)
                parts.append(ToolCall(draft.id, draft.name, text, opaque))
            elif text or opaque:
                parts.append((Text if draft.kind == "text" else Reasoning)(text, opaque))
        return Message("assistant", tuple(parts))

    def count_cache(self, details: InputDetails | None) -> None:
        if details:
            self.cached_tokens = details.cached_tokens or 0
            self.cache_write_tokens = details.cache_write_tokens or 0

    def extend_refusal(self, words: object) -> None:
        self.refusal = f"{self.refusal or ''}{words}"[:_LONGEST_REFUSAL]

    def add(self, draft: D) -> D:
        self.drafts.append(draft)
        return draft

    def write(self, draft: Draft, text: str) -> None:
        draft.pieces.append(text)
        if draft.kind == "text":
            self.new_text.append(text)
        elif draft.kind == "reasoning":
            self.new_reasoning.append(text)

    def _read(self, lines: bytes) -> None:
        parse, handle, unparsed = self.parser.decode, self.handle, self._unparsed
        if not self._has_read:
            lines, self._has_read = lines.removeprefix(BOM_UTF8), True
        for line in lines.splitlines():
            if line[:5] == b"data:":
                try:
                    if unparsed:
                        unparsed += line[5:]
                        continue
                    event = parse(line[5:])
                except (ValueError, RecursionError):
                    if line[5:].strip() == b"[DONE]":
                        self.has_ended = True
                        self.is_finished |= self.done_is_finish
                        return
                    # An event may be spread over several lines.
                    unparsed += line[5:].strip()
                    continue
            elif unparsed and not line:
                event = self._parse_spread_event()
            elif line[:6] == b"error:":  # Some builds of llama.cpp write it so.
                raise from_response(500, {}, line[6:].strip())
            else:
                continue
            self.events += 1
            try:
                handle(event)
            except RecursionError:
                raise _unreadable("it is nested too deeply") from None
            if self.has_ended:
                return

    def _parse_spread_event(self) -> Any:
        try:
            return self.parser.decode(bytes(self._unparsed))
        except (ValueError, RecursionError) as error:
            raise _unreadable(error) from None
        finally:
            self._unparsed.clear()


def _unreadable(cause: object) -> Failure:
    return Failure("unavailable", f"it sent an unreadable event ({cause})")


def _shallow(data: Json) -> Json:
    """The journal must be able to write it and read it back."""
    try:
        decode(msgspec.json.encode(data).decode())
    except (NotJson, RecursionError):
        raise _unreadable("it is nested too deeply") from None
    return data
