"""The text form of wires: `a -> b.port -> c`."""

import re
from typing import NamedTuple

from msgspec import Struct

NAME = re.compile(r"\w[\w-]{0,99}")
_ARROWS = ("->", "→")
_ARROW = re.compile("|".join(_ARROWS))
_END = re.compile(rf"({NAME.pattern})(?:\.({NAME.pattern}))?")


class End(NamedTuple):
    node: str
    port: str | None

    def __str__(self) -> str:
        return f"{self.node}.{self.port}" if self.port else self.node


class Wire(Struct, frozen=True):
    source: str
    source_port: str
    target: str
    target_port: str
    index: int
    """Which entry of the file's `wires` it belongs to."""


def count_arrows(text: str) -> int:
    return sum(map(text.count, _ARROWS))


def parse_chain(text: str) -> list[End] | None:
    """The ends that a chain joins, or None if it is malformed."""
    ends = [_END.fullmatch(part.strip()) for part in _ARROW.split(text)]
    if len(ends) < 2 or not all(ends):
        return None
    return [End(end[1], end[2]) for end in ends if end]
