"""Separates reasoning that a model writes between <think> tags from its answer."""

import msgspec

from plait.models.messages import Message, Reasoning, Reply, Text
from plait.models.model import DeltaKind, OnDelta

_OPEN, _CLOSE = "<think>", "</think>"


def unfinished(text: str, marker: str) -> int:
    """Where an ending of `text` begins that more text could turn into `marker`."""
    start = text.find(marker[0], max(0, len(text) - len(marker) + 1))
    while start >= 0 and not marker.startswith(text[start:]):
        start = text.find(marker[0], start + 1)
    return len(text) if start < 0 else start


class ThinkTags:
    """Stands between a stream and its listener.

    Unless `anywhere`, only a tag before the answer counts, so that an answer can mention one.
    """

    def __init__(self, on_delta: OnDelta, anywhere: bool) -> None:
        self._on_delta = on_delta
        self._anywhere = anywhere
        self._held = ""
        self._blank: list[str] = []
        self._is_inside = False
        self._has_thought = False
        self._answer: list[str] = []
        self._thought: list[str] = []

    def feed(self, kind: DeltaKind, text: str) -> None:
        if kind == "reasoning":
            self._on_delta(kind, text)
            return
        text, self._held, start = self._held + text, "", 0
        while self._is_inside or self._anywhere or not self._answer:
            tag = _CLOSE if self._is_inside else _OPEN
            found = text.find(tag, start)
            end = found if found >= 0 else max(start, unfinished(text, tag))
            self._emit(text[start:end])
            start = end
            if self._answer and not (self._is_inside or self._anywhere):
                break
            if found < 0:
                self._held = text[end:]
                return
            start += len(tag)
            self._is_inside = not self._is_inside
            self._has_thought = True
        self._emit(text[start:])

    def finish(self, reply: Reply) -> Reply:
        self._emit(self._held)
        if not self._has_thought:
            if self._blank:
                self._on_delta("message", "".join(self._blank))
            return reply
        parts = reply.message.parts
        kept = [part for part in parts if type(part) is Reasoning]
        thought = [Reasoning("".join(self._thought))] if self._thought else []
        answer = [Text("".join(self._answer))] if self._answer else []
        message = Message("assistant", (*kept, *thought, *answer, *reply.message.calls))
        return msgspec.structs.replace(reply, message=message)

    def _emit(self, text: str) -> None:
        if not text:
            return
        if self._is_inside:
            self._thought.append(text)
            self._on_delta("reasoning", text)
            return
        if not self._answer:
            if text.isspace():
                self._blank.append(text)
                return
            # Blank space around the tags belongs to them.
            text = text.lstrip() if self._has_thought else "".join(self._blank) + text
            self._blank.clear()
        self._answer.append(text)
        self._on_delta("message", text)
