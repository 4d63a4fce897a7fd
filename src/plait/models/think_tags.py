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
    `prefilled` is whether the chat template wrote the opening tag. If that is unknown, a lone
    closing tag still divides the reply, though all that came before it has streamed as answer.
    """

    def __init__(self, on_delta: OnDelta, anywhere: bool, prefilled: bool | None = None) -> None:
        self.was_prefilled = False
        """The reply had a closing tag and no opening one."""
        self._on_delta = on_delta
        self._anywhere = anywhere
        self._prefilled = prefilled
        self._held = ""
        self._blank: list[str] = []
        self._is_inside = False
        self._has_tag = False
        self._answer: list[str] = []
        self._thought: list[str] = []

    def feed(self, kind: DeltaKind, text: str) -> None:
        if kind == "reasoning":
            self._prefilled = False  # The server has told the two apart itself.
            self._on_delta(kind, text)
            return
        text, self._held, start = self._held + text, "", 0
        while self._is_inside or self._anywhere or not self._answer:
            tag = _CLOSE if self._is_inside else _OPEN
            found = text.find(tag, start)
            end = found if found >= 0 else max(start, unfinished(text, tag))
            if self._prefilled and not (self._is_inside or self._has_tag) and text[:end].strip():
                self._is_inside = self.was_prefilled = True
                text = text.lstrip()
                continue
            self._emit(text[start:end])
            start = end
            if self._answer and not (self._is_inside or self._anywhere):
                break
            if found < 0:
                self._held = text[end:]
                return
            start += len(tag)
            self._is_inside = not self._is_inside
            self._has_tag = True
        self._emit(text[start:])

    def finish(self, reply: Reply) -> Reply:
        self._emit(self._held)
        if not self._has_tag and not (self.was_prefilled and reply.cut_off):
            # What was taken for reasoning, or for the space before a tag, is the answer after all.
            if unsent := reply.message.text if self.was_prefilled else "".join(self._blank):
                self._on_delta("message", unsent)
            self.was_prefilled = False
        if self._prefilled is None and _closes_unopened(text := reply.message.text):
            self.was_prefilled = True
            again = ThinkTags(lambda *_: None, self._anywhere, prefilled=True)
            again.feed("message", text)
            return again.finish(reply)
        return self._divided(reply) if self._has_tag or self.was_prefilled else reply

    def _divided(self, reply: Reply) -> Reply:
        kept = [part for part in reply.message.parts if type(part) is Reasoning]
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
            text = text.lstrip() if self._has_tag else "".join(self._blank) + text
            self._blank.clear()
        self._answer.append(text)
        self._on_delta("message", text)


def _closes_unopened(text: str) -> bool:
    """Whether reasoning ends at a lone tag. One in a sentence, in code or in JSON is a mention."""
    before, tag, _ = text.partition(_CLOSE)
    if not tag or _OPEN in before:
        return False
    is_in_code = before.count("`") % 2 or before.lstrip().startswith(("{", "["))
    return not (is_in_code or before.endswith((" ", '"', "'", "(")))
