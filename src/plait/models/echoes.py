"""Hides a key that a server repeats in its reply."""

import msgspec

from plait.models.messages import Message, Reply
from plait.models.model import DeltaKind, OnDelta
from plait.models.think_tags import unfinished
from plait.support.secrets import redact


class EchoFilter:
    """Stands between a stream and its listener, holding back what may be the start of the key."""

    def __init__(self, on_delta: OnDelta, key: str) -> None:
        self._on_delta = on_delta
        self._key = key
        self._held: dict[DeltaKind, str] = {}

    def feed(self, kind: DeltaKind, text: str) -> None:
        text = redact(self._held.pop(kind, "") + text)
        self._release()
        end = unfinished(text, self._key)
        if end < len(text):
            self._held[kind] = text[end:]
        if end:
            self._on_delta(kind, text[:end])

    def finish(self, reply: Reply) -> Reply:
        self._release()
        if self._key in (encoded := msgspec.json.encode(reply.message).decode()):
            reply.message = msgspec.json.decode(redact(encoded), type=Message)
        return reply

    def _release(self) -> None:
        while self._held:
            self._on_delta(*self._held.popitem())
