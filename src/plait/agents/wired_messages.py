"""Reads what arrives at an agent's `messages` port."""

from typing import Any, Literal

import msgspec
from msgspec import Struct

from plait.models.messages import Message, Text
from plait.support.errors import PlaitError


class _TextBlock(Struct):
    text: str


class _Written(Struct):
    role: Literal["system", "developer", "user", "assistant"]
    content: str | int | float | list[_TextBlock]

    @property
    def text(self) -> str:
        content = self.content
        return "".join(b.text for b in content) if isinstance(content, list) else str(content)


def read_messages(deliveries: list[Any]) -> tuple[str, list[Message]]:
    """The system text and the turns in these messages, or lists of messages."""
    if not deliveries:
        return "", []
    flat = [each for value in deliveries for each in (value if type(value) is list else [value])]
    try:
        written = msgspec.convert(flat, list[_Written])
    except msgspec.ValidationError as error:
        cause = f"Each message needs a 'role' (system, user or assistant) and 'content': {error}."
        raise PlaitError(cause) from None
    system, turns = [], []
    for each in written:
        if each.role == "user" or each.role == "assistant":
            turns.append(Message(each.role, (Text(each.text),)))
        else:
            system.append(each.text)
    return "\n\n".join(system), turns
