"""Streams of response events."""

from typing import Any, Literal

import msgspec
from msgspec import Struct

from plait.models.failures import from_stop_reason, from_stream
from plait.models.messages import Json, Usage
from plait.models.protocols.decoder import Count, Decoder, Draft, InputDetails, arguments_text

_Kind = Literal["text", "reasoning", "call"]
_DELTAS: dict[str, _Kind] = {
    "response.output_text.delta": "text",
    "response.reasoning_text.delta": "reasoning",
    "response.reasoning_summary_text.delta": "reasoning",
    "response.reasoning.delta": "reasoning",
    "response.function_call_arguments.delta": "call",
}
_ITEMS: dict[str, _Kind] = {"message": "text", "reasoning": "reasoning", "function_call": "call"}


class _Item(Struct, gc=False):
    type: str = ""
    id: str | None = None
    call_id: str | None = None
    name: str | None = None
    arguments: Any = None
    content: list[Json] | None = None
    summary: list[Json] | None = None
    encrypted_content: str | None = None
    phase: str | None = None


class _Usage(Struct, gc=False):
    input_tokens: Count | None = None
    output_tokens: Count | None = None
    input_tokens_details: InputDetails | None = None


class _Response(Struct, gc=False):
    output: list[_Item] | None = None
    usage: _Usage | None = None
    incomplete_details: Json | None = None
    error: Any = None


class _Event(Struct, gc=False):
    type: str = ""
    output_index: int | None = None
    item_id: str | None = None
    delta: Any = None
    arguments: Any = None
    item: _Item | None = None
    response: _Response | None = None
    error: Any = None
    code: Any = None
    message: Any = None


class StreamDecoder(Decoder):
    parser = msgspec.json.Decoder(_Event)

    def __init__(self, origin: str) -> None:
        super().__init__(origin)
        self._items: dict[tuple[_Kind, int | str | None], Draft] = {}

    def handle(self, event: _Event) -> None:
        if kind := _DELTAS.get(event.type):
            if event.delta and isinstance(event.delta, str):
                self.write(self._draft(kind, event.output_index, event.item_id), event.delta)
            return
        match event.type:
            case "response.output_item.added" if event.item:
                self._open(event.output_index, event.item)
            case "response.output_item.done" if event.item:
                self._close(event.output_index, event.item)
            case "response.function_call_arguments.done" if event.arguments:
                call = self._draft("call", event.output_index, event.item_id)
                call.pieces = [arguments_text(event.arguments)]
            case "response.refusal.delta":
                self.extend_refusal(event.delta)
            case "response.completed" | "response.incomplete" | "response.failed":
                self._finish(event.type, event.response or _Response())
            case "keepalive":
                self.events -= 1  # A sign of life, but not of progress.
            case _ if event.error or event.type == "error":
                raise from_stream(event.error or {"code": event.code, "message": event.message})

    def _draft(self, kind: _Kind, index: int | None, item_id: str | None) -> Draft:
        """Some servers change an item's id in each event; others give no index."""
        key = (kind, item_id if index is None else index)
        if (draft := self._items.get(key)) is None:
            draft = self._items[key] = self.add(Draft(kind))
        return draft

    def _open(self, index: int | None, item: _Item) -> Draft | None:
        if (kind := _ITEMS.get(item.type)) is None:
            return None
        draft = self._draft(kind, index, item.id or item.call_id)
        draft.id, draft.name = item.call_id or draft.id, item.name or draft.name
        return draft

    def _close(self, index: int | None, item: _Item) -> None:
        if (draft := self._open(index, item)) is None:
            return
        pieces = item.content or item.summary or []
        if item.arguments:
            draft.pieces = [arguments_text(item.arguments)]
        elif not draft.pieces and (text := "".join(str(p.get("text") or "") for p in pieces)):
            self.write(draft, text)
        self.refusal = next((str(p["refusal"]) for p in pieces if p.get("refusal")), self.refusal)
        if item.phase:
            draft.opaque = {"phase": item.phase}
        elif draft.kind == "reasoning" and (item.encrypted_content or item.content):
            draft.opaque = {"type": "reasoning", "id": item.id, "summary": item.summary or []}
            if item.encrypted_content:
                draft.opaque["encrypted_content"] = item.encrypted_content
            if item.content:
                draft.opaque["content"] = item.content

    def _finish(self, outcome: str, response: _Response) -> None:
        if usage := response.usage:
            self.usage = Usage(usage.input_tokens or 0, usage.output_tokens or 0)
            self.count_cache(usage.input_tokens_details)
        if response.error or outcome == "response.failed":
            raise from_stream(response.error or "no reason given")
        if not self.drafts:
            for index, item in enumerate(response.output or ()):
                self._close(index, item)
        if outcome == "response.incomplete":
            match (response.incomplete_details or {}).get("reason"):
                case "max_output_tokens" | None:
                    self.cut_off = True
                case "content_filter":
                    self.refusal = self.refusal or "a content filter stopped the reply"
                case reason:
                    raise from_stop_reason(reason)
        self.is_finished = self.has_ended = True
