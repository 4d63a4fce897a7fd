"""Streams of generateContent responses."""

import re
from typing import Any, Literal

import msgspec
from msgspec import Raw, Struct

from plait.models.failures import Failure, from_stop_reason, from_stream
from plait.models.messages import Json, Message, Usage
from plait.models.protocols.decoder import Count, Decoder, Draft

_REFUSALS = re.compile("SAFETY|RECITATION|LANGUAGE|BLOCKLIST|PROHIBITED|SPII|ARMOR|ESCALATION|PUP_")
_PATH_STEP = re.compile(r"""\.([^.\[]+)|\[(\d{1,9})\]|\[['"]([^][]*)['"]\]""")


class _PartialArgument(Struct, gc=False, rename="camel"):
    json_path: str
    string_value: str | None = None
    number_value: int | float | None = None
    bool_value: bool | None = None


class _Call(Struct, gc=False, rename="camel"):
    id: str = ""
    name: str = ""
    args: Raw = Raw()
    partial_args: list[_PartialArgument] | None = None


class _Part(Struct, gc=False, rename="camel"):
    text: str | None = None
    thought: bool | None = None
    thought_signature: str | None = None
    function_call: _Call | None = None


class _Content(Struct, gc=False):
    parts: list[_Part] | None = None


class _Candidate(Struct, gc=False, rename="camel"):
    content: _Content | None = None
    finish_reason: str | None = None


class _Usage(Struct, gc=False, rename="camel"):
    prompt_token_count: Count = 0
    tool_use_prompt_token_count: Count = 0
    cached_content_token_count: Count = 0
    candidates_token_count: Count = 0
    thoughts_token_count: Count = 0


class _Chunk(Struct, gc=False, rename="camel"):
    candidates: list[_Candidate] | None = None
    usage_metadata: _Usage | None = None
    prompt_feedback: Json | None = None
    error: Any = None


class StreamDecoder(Decoder):
    parser = msgspec.json.Decoder(_Chunk)

    def __init__(self, origin: str) -> None:
        super().__init__(origin)
        self._partial: list[tuple[Draft, list[_PartialArgument]]] = []

    def handle(self, event: _Chunk) -> None:
        if event.error:
            raise from_stream(event.error)
        if (usage := event.usage_metadata) and usage.prompt_token_count:
            read = usage.prompt_token_count + usage.tool_use_prompt_token_count
            self.usage = Usage(read, usage.candidates_token_count + usage.thoughts_token_count)
            self.cached_tokens = usage.cached_content_token_count
        if event.prompt_feedback and (reason := event.prompt_feedback.get("blockReason")):
            self.refusal = f"a content filter blocked the request ({reason})"
            self.is_finished = True
        if not event.candidates:
            return
        candidate = event.candidates[0]
        for part in (candidate.content and candidate.content.parts) or ():
            if part.function_call:
                self._call(part.function_call, part.thought_signature)
            elif part.text or part.thought_signature:
                self._write(part)
        if candidate.finish_reason:
            self._finish(candidate.finish_reason)

    def message(self) -> Message:
        for call, pieces in self._partial:
            if pieces:
                call.pieces = [_assemble(pieces)]
        return super().message()

    def _write(self, part: _Part) -> None:
        """A signature must return on the part it came on, so a signed part joins no other."""
        kind: Literal["reasoning", "text"] = "reasoning" if part.thought else "text"
        last = self.drafts[-1] if self.drafts else None
        if part.thought_signature:
            last = self.add(Draft(kind, opaque={"thoughtSignature": part.thought_signature}))
        elif last is None or last.kind != kind or last.opaque:
            last = self.add(Draft(kind))
        if part.text:
            self.write(last, part.text)

    def _call(self, call: _Call, signature: str | None) -> None:
        if call.name:
            arguments = bytes(call.args).decode(errors="replace")
            whole = [] if arguments == "null" else [arguments]
            self._partial.append((self.add(Draft("call", whole, call.id, call.name, {})), []))
        if self._partial:
            draft, pieces = self._partial[-1]
            pieces += call.partial_args or ()
            if signature:
                draft.opaque = {"thoughtSignature": signature}

    def _finish(self, reason: str) -> None:
        if _REFUSALS.search(reason):
            self.refusal = f"a content filter stopped the reply ({reason})"
        elif reason in ("MAX_TOKENS", "CONTINUATION"):
            self.cut_off = True
        elif reason == "FINISH_REASON_UNSPECIFIED":
            return
        elif reason != "STOP":
            raise from_stop_reason(reason)
        self.is_finished = True


def _assemble(pieces: list[_PartialArgument]) -> str:
    """Arguments that came as values at JSON paths. A string may come in several pieces."""
    values: dict[str, list[Any]] = {}
    for piece in pieces:
        options = (piece.string_value, piece.number_value, piece.bool_value)
        value = next((option for option in options if option is not None), None)
        values.setdefault(piece.json_path, []).append(value)
    root: list[Any] = [{}]
    try:
        for path, parts in values.items():
            steps = [int(n) if n else a or b for a, n, b in _PATH_STEP.findall(path)]
            _place(root, [0, *steps], "".join(parts) if isinstance(parts[0], str) else parts[-1])
        return msgspec.json.encode(root[0]).decode()
    except (LookupError, TypeError, RecursionError):
        raise Failure("unavailable", "it sent a tool call that cannot be read") from None


def _place(holder: Any, steps: list[int | str], value: Any) -> None:
    step, *rest = steps
    content = ([] if isinstance(rest[0], int) else {}) if rest else value
    if isinstance(holder, list) and step == len(holder):
        holder.append(content)
    elif not rest or (isinstance(holder, dict) and step not in holder):
        holder[step] = content
    if rest:
        _place(holder[step], rest, value)
