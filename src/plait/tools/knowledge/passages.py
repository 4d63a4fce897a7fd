"""Cuts a document's text into passages that each know their place."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from plait.support.errors import PlaitError, shorten

MAX_PASSAGE_CHARACTERS = 900  # About what the embedding model reads.
MAX_HEADINGS = 50_000

_BREAKS = [
    re.compile(each) for each in (r"\n\s*\n", r"[.!?|]\n", r"[.!?]\s|[。！？।]", r"\n", r"\s")
]
_FRONT_MATTER = re.compile(r"---\n.*?\n---\n", re.DOTALL)


class Passage(Struct, array_like=True):
    text: str
    place: str = ""
    """A page or lines, where the format has them."""
    heading: str = ""
    """With those that it stands under."""


class Reading(Struct):
    """What came of reading a document."""

    passages: list[Passage] = []
    problem: str = ""
    """Why all or part of it is missing."""


def cut(text: str) -> Iterator[tuple[int, str]]:
    """Pieces that end at the best break in reach, each with the number of lines before it."""
    start = lines = 0
    while start < len(text):
        piece = text[start : _end_of_piece(text, start)]
        if words := piece.strip():
            yield lines + piece.count("\n", 0, piece.index(words[0])), words
        start, lines = start + len(piece), lines + piece.count("\n")


def by_line(text: str, first_line: int = 1, heading: str = "") -> Iterator[Passage]:
    for before, piece in cut(text):
        first = first_line + before
        last = first + piece.count("\n")
        yield Passage(piece, f"lines {first}-{last}" if last > first else f"line {first}", heading)


def by_heading(markdown: str) -> Iterator[Passage]:
    lines = markdown.split("\n")
    trail: dict[int, str] = {}
    start = body = 0
    for level, title, first, after in [*_headings(markdown), (0, "", len(lines), 0)]:
        # A heading with only subheadings under it is found through theirs.
        if level <= max(trail, default=0) or any(map(str.strip, lines[body:first])):
            yield from by_line("\n".join(lines[start:first]), start + 1, " > ".join(trail.values()))
        trail = {above: name for above, name in trail.items() if above < level} | {level: title}
        start, body = first, after


def _headings(markdown: str) -> Iterator[tuple[int, str, int, int]]:
    """The level, the title, and the span of lines of each."""
    from markdown_it import MarkdownIt

    if front := _FRONT_MATTER.match(markdown):  # Its last line would pass for an underline.
        markdown = "\n" * front[0].count("\n") + markdown[front.end() :]
    parser, tokens = MarkdownIt(), _HeadingTokens()
    parser.block.parse(markdown, parser, {}, tokens)
    for opening, title in zip(tokens[::2], tokens[1::2], strict=True):
        first, after = opening.map
        yield int(opening.tag[1]), shorten(title.content, 100), first, after


class _HeadingTokens(list[Any]):
    """Keeps each heading's opening and title. All of a long list's tokens would take a gigabyte."""

    def append(self, token: Any) -> None:
        if token.type == "heading_open" or len(self) % 2:
            super().append(token)
        if len(self) > 2 * MAX_HEADINGS:
            raise PlaitError(f"It has over {MAX_HEADINGS:,} headings. Split it up.")


def _end_of_piece(text: str, start: int) -> int:
    limit = start + MAX_PASSAGE_CHARACTERS
    if limit < len(text):
        for pattern in _BREAKS:
            if found := list(pattern.finditer(text, (start + limit) // 2, limit)):
                return found[-1].end()
    return limit
