"""Streams of message events."""

from typing import Any

import msgspec
from msgspec import Struct

from plait.models.failures import from_stop_reason, from_stream
from plait.models.messages import Json, Usage
from plait.models.protocols.decoder import Count, Decoder, Draft


class _Usage(Struct, gc=False):
    input_tokens: Count | None = None
    output_tokens: Count | None = None
    cache_read_input_tokens: Count | None = None
    cache_creation_input_tokens: Count | None = None


class _Opening(Struct, gc=False):
    usage: _Usage | None = None


class _Block(Struct, gc=False):
    """A block's start, or a change to a block or to the message."""

    type: str = ""
    text: str | None = None
    thinking: str | None = None
    partial_json: str | None = None
    signature: str | None = None
    data: str | None = None
    id: str = ""
    name: str = ""
    input: Json | None = None
    stop_reason: str | None = None
    stop_details: Json | None = None


class _Event(Struct, gc=False):
    type: str = ""
    index: int = 0
    delta: _Block | None = None
    content_block: _Block | None = None
    message: _Opening | None = None
    usage: _Usage | None = None
    error: Any = None


class StreamDecoder(Decoder):
    parser = msgspec.json.Decoder(_Event)

    def __init__(self, origin: str) -> None:
        super().__init__(origin)
        self._blocks: dict[int, Draft] = {}
        self._fresh_tokens = 0

    def handle(self, event: _Event) -> None:
        match event.type:
            case "content_block_delta" if event.delta:
                self._extend(event.index, event.delta)
            case "content_block_start" if event.content_block:
                self._start(event.index, event.content_block)
            case "message_start" if event.message:
                self._count(event.message.usage)
            case "message_delta":
                self._count(event.usage)
                if event.delta and event.delta.stop_reason:
                    self._finish(event.delta)
            case "message_stop":
                self.is_finished = self.has_ended = True
            case "ping":
                self.events -= 1  # A sign of life, but not of progress.
            case _ if event.error:
                raise from_stream(event.error)

    def _start(self, index: int, block: _Block) -> None:
        match block.type:
            case "text":
                draft = Draft("text")
            case "thinking":
                draft = Draft("reasoning", opaque={"signature": ""})
            case "redacted_thinking":
                draft = Draft("reasoning", opaque={"data": block.data})
            case "tool_use":
                whole = [msgspec.json.encode(block.input).decode()] if block.input else []
                draft = Draft("call", whole, block.id, block.name)
            case _:
                return
        self._blocks[index] = self.add(draft)
        self._extend(index, block)

    def _extend(self, index: int, change: _Block) -> None:
        draft = self._blocks.get(index)
        if draft is None:
            if change.text:
                self._start(index, _Block("text", change.text))
        elif text := change.text or change.thinking or change.partial_json:
            self.write(draft, text)
        if change.signature and draft and draft.opaque:
            draft.opaque["signature"] = change.signature

    def _finish(self, change: _Block) -> None:
        match change.stop_reason:
            case "max_tokens" | "model_context_window_exceeded":
                self.cut_off = True
            case "refusal":
                explanation = (change.stop_details or {}).get("explanation")
                self.refusal = str(explanation or "it declined the request")
            case "pause_turn" | "schema_enforcement_failed":
                raise from_stop_reason(change.stop_reason)
        self.is_finished = True

    def _count(self, usage: _Usage | None) -> None:
        """Counts are running totals, and a later report may leave some out."""
        if usage is None:
            return
        self._fresh_tokens = usage.input_tokens or self._fresh_tokens
        self.cached_tokens = usage.cache_read_input_tokens or self.cached_tokens
        self.cache_write_tokens = usage.cache_creation_input_tokens or self.cache_write_tokens
        read = self._fresh_tokens + self.cached_tokens + self.cache_write_tokens
        written = usage.output_tokens or (self.usage.output_tokens if self.usage else 0)
        self.usage = Usage(read, written)
