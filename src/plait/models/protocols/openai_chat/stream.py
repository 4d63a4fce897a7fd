"""Streams of chat completion chunks, in the many dialects that servers write them."""

import re
from typing import Any

import msgspec
from msgspec import Struct

from plait.models.failures import Failure, from_stop_reason, from_stream
from plait.models.messages import Json, Message, Usage
from plait.models.protocols.decoder import Count, Decoder, Draft, InputDetails, arguments_text

_MOST_DOLLARS = 1e6
_BROKEN_OFF = (
    "error",
    "abort",
    "cancelled",
    "timeout",
    "network_error",
    "insufficient_system_resource",
    "malformed_function_call",
)


class _Function(Struct, gc=False):
    name: str | None = None
    arguments: str | Json | None = None


class _CallPiece(Struct, gc=False):
    index: int | None = None
    id: str | None = None
    function: _Function | None = None
    extra_content: Json | None = None


class _ContentPiece(Struct, gc=False):
    text: str | None = None
    thinking: "list[_ContentPiece] | None" = None


class _Delta(Struct, gc=False):
    content: str | list[_ContentPiece] | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    reasoning_details: list[Json] | None = None
    refusal: str | None = None
    tool_calls: list[_CallPiece] | None = None


class _Choice(Struct, gc=False):
    delta: _Delta | None = None
    message: _Delta | None = None
    finish_reason: str | None = None
    native_finish_reason: Any = None
    error: Any = None


class _Usage(Struct, gc=False):
    prompt_tokens: Count | None = None
    completion_tokens: Count | None = None
    total_tokens: Count | None = None
    prompt_tokens_details: InputDetails | None = None
    cost: Any = None


class _Groq(Struct, gc=False):
    usage: _Usage | None = None


class _Chunk(Struct, gc=False):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    x_groq: _Groq | None = None
    message: Any = None
    """Of an error that has no wrapper."""
    error: Any = None


class _Call(Draft):
    counted: int = 0
    """How many pieces `depth` and `in_string` account for, so that each is read only once."""
    depth: int = 0
    in_string: bool = False

    def is_whole(self) -> bool:
        """Whether the arguments so far close every brace that they opened."""
        if not (self.pieces and self.pieces[-1].rstrip().endswith("}")):
            return False
        between_quotes = re.sub(r"\\.", "", "".join(self.pieces[self.counted :])).split('"')
        outside = "".join(between_quotes[self.in_string :: 2])
        self.depth += outside.count("{") - outside.count("}")
        self.in_string ^= len(between_quotes) % 2 == 0
        self.counted = len(self.pieces)
        return not (self.depth or self.in_string)

    def restart(self) -> None:
        self.pieces, self.counted = [], 0


class StreamDecoder(Decoder):
    parser = msgspec.json.Decoder(_Chunk)
    done_is_finish = True

    def __init__(self, origin: str) -> None:
        super().__init__(origin)
        self._reasoning = self.add(Draft("reasoning"))
        self._text = self.add(Draft("text"))
        self._calls: dict[int | None, _Call] = {}
        self._calls_by_id: dict[str, _Call] = {}
        self._details: list[Json] = []

    def handle(self, event: _Chunk) -> None:
        if usage := event.usage or (event.x_groq and event.x_groq.usage):
            self._count(usage)
        if event.error:
            raise from_stream(event.error)
        if not event.choices:
            if isinstance(event.message, str) and event.message:
                raise from_stream({"message": event.message})
            return
        choice = event.choices[0]
        if delta := choice.delta or (None if self._text.pieces or self._calls else choice.message):
            if delta.reasoning_content or delta.reasoning or delta.reasoning_details:
                self._think(delta)
            if content := delta.content:
                if isinstance(content, str):
                    self.write(self._text, content)
                else:
                    self._write_pieces(content)
            for piece in delta.tool_calls or ():
                self._extend_call(piece)
            if delta.refusal:
                self.extend_refusal(delta.refusal)
        if choice.finish_reason:
            self._finish(choice)

    def close(self) -> None:
        self.is_finished &= self.events > 0  # An end marker alone is no reply.
        super().close()

    def message(self) -> Message:
        if self._details:
            self._reasoning.opaque = {"details": _merge(self._details)}
        return super().message()

    def _think(self, delta: _Delta) -> None:
        details = delta.reasoning_details or []
        self._details += details
        # Servers that use several of these fields put the same text in each.
        text = delta.reasoning_content or delta.reasoning
        if text and self._reasoning.opaque is None:
            name = "reasoning_content" if delta.reasoning_content else "reasoning"
            self._reasoning.opaque = {"field": name}
        if text := text or "".join(str(d.get("text") or d.get("summary") or "") for d in details):
            self.write(self._reasoning, text)

    def _write_pieces(self, pieces: list[_ContentPiece]) -> None:
        for piece in pieces:
            if thought := "".join([each.text or "" for each in piece.thinking or ()]):
                self._reasoning.opaque = {"field": "content"}
                self.write(self._reasoning, thought)
            if piece.text:
                self.write(self._text, piece.text)

    def _extend_call(self, piece: _CallPiece) -> None:
        function = piece.function or _Function()
        arguments = arguments_text(function.arguments or "")
        call = self._calls.get(piece.index)
        if call is None or piece.id or function.name:
            call = self._calls[piece.index] = self._call_for(piece, function.name, arguments)
            self._calls[None] = call
            call.id = call.id or piece.id or ""
            self._calls_by_id.setdefault(call.id, call)
            call.name = call.name or function.name or ""
        if arguments:
            call.pieces.append(arguments)
        if piece.extra_content:
            call.opaque = {"extra_content": piece.extra_content}

    def _call_for(self, piece: _CallPiece, name: str | None, arguments: str) -> _Call:
        """The call that a piece belongs to. Indexes may be missing, or the same for every call."""
        call = self._calls.get(piece.index)
        if piece.index is None and piece.id:
            call = self._calls_by_id.get(piece.id, call)
        if call is None:
            return self.add(_Call("call"))
        if not (name and call.name):
            return call
        is_another = name != call.name or (arguments.startswith("{") and call.is_whole())
        if piece.id and call.id and piece.id != call.id:
            is_another = is_another or piece.index is None or not call.pieces or call.is_whole()
        elif piece.id and piece.id == call.id and name == call.name and is_another:
            call.restart()  # The same call, sent whole again.
            return call
        return self.add(_Call("call")) if is_another else call

    def _finish(self, choice: _Choice) -> None:
        match (choice.finish_reason or "").lower():
            case "length" | "model_length" | "max_tokens" | "model_context_window_exceeded":
                self.cut_off = True
                self.out_of_credits = choice.native_finish_reason == "credits"
            case "content_filter" | "safety" | "recitation" | "sensitive" | "refusal":
                self.refusal = self.refusal or "a content filter stopped the reply"
            case "tool_calls" | "function_call" if not self._calls:
                raise Failure("unavailable", "it asked for a tool, but sent no call")
            case reason if reason in _BROKEN_OFF:
                if choice.error:
                    raise from_stream(choice.error)
                raise from_stop_reason(reason)
        self.is_finished = True

    def _count(self, usage: _Usage) -> None:
        if not (usage.prompt_tokens or usage.completion_tokens):
            return
        read = usage.prompt_tokens or 0
        # xAI counts reasoning in the total but not in the completion.
        written = max(usage.completion_tokens or 0, (usage.total_tokens or 0) - read)
        is_billed = type(usage.cost) in (int, float) and 0 <= usage.cost < _MOST_DOLLARS
        self.usage = Usage(read, written, usage.cost if is_billed else None)
        self.count_cache(usage.prompt_tokens_details)


def _merge(pieces: list[Json]) -> list[Json]:
    """OpenRouter streams each block of reasoning in pieces, and wants it back whole."""
    blocks: list[tuple[Json, list[str]]] = []
    for piece in pieces:
        last = blocks[-1][0] if blocks else {}
        is_same = all(last.get(key) == piece.get(key) for key in ("type", "index"))
        if not (last and is_same) or "data" in piece:
            blocks.append(({}, []))
        block, texts = blocks[-1]
        block.update({key: value for key, value in piece.items() if value or key not in block})
        texts.append(str(piece.get("text") or piece.get("summary") or ""))
    for block, texts in blocks:
        if any(texts):
            block["summary" if block.get("summary") else "text"] = "".join(texts)
    return [block for block, _ in blocks]
