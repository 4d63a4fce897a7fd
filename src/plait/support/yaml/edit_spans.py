"""Where each value stands in a file's text, from libyaml's marks."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

import yaml

_SURROGATE = re.compile(r"\\u[dD][89a-fA-F][0-9a-fA-F]{2}|\\\\")
_PROPERTIES = re.compile(r"(?:[&!]\S*[ \t]*)*")
_UP_TO_DASH = re.compile(r"(?:\s|#.*|[&!]\S*)*+")
_COLON = re.compile(r"[ \t]*:?")


@dataclass(eq=False, slots=True)
class Span:
    kind: Literal["scalar", "alias", "mapping", "list"]
    start: int
    end: int
    style: str = ""
    """A scalar's quote or block indicator; `flow` for a collection in brackets."""
    entries: list["Entry"] = field(default_factory=list)
    origin: "Span | None" = None
    """What an alias stands for."""
    linked: bool = False
    """It is, or holds, an anchor or an alias."""

    @property
    def is_block(self) -> bool:
        return self.kind in ("mapping", "list") and not self.style


@dataclass(slots=True)
class Entry:
    """A key with its value, or an item with its dash."""

    start: int
    lead: int
    """Just after the colon or dash."""
    value: Span
    name: str = ""
    key: Span | None = None


def read_spans(text: str) -> Span | None:
    """The root of a text that `parse` accepts, or None if it holds no mapping or list."""
    reader = _Reader(text)
    while not isinstance(event := reader.next_event(), yaml.StreamEndEvent):
        if isinstance(event, yaml.CollectionStartEvent):
            return reader.span(event)
    return None


def past_properties(text: str, span: Span) -> int:
    """Where the value begins, after any anchor or tag on its first line."""
    return min(_skip(_PROPERTIES, text, span.start), span.end)


def _skip(pattern: re.Pattern[str], text: str, place: int) -> int:
    match = pattern.match(text, place)
    return match.end() if match else place


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = self.masked = text
        if text.lstrip().startswith("{"):  # libyaml rejects JSON's halves of an emoji.
            self.masked = _SURROGATE.sub(lambda m: m[0] if len(m[0]) == 2 else "\\u0020", text)
        self.next_event: Callable[[], Any] = yaml.CBaseLoader(self.masked).get_event
        self.anchors: dict[str, Span] = {}

    def span(self, event: Any) -> Span:
        start, end, kind = event.start_mark.index, event.end_mark.index, type(event)
        if kind is yaml.AliasEvent:
            return Span("alias", start, end, origin=self.anchors[event.anchor], linked=True)
        if kind is yaml.ScalarEvent:
            span = Span("scalar", start, end, event.style or "")
            if span.style in ("|", ">"):
                span.end = self.end_of_block(start, end, event.value)
        else:
            span = Span("list" if kind is yaml.SequenceStartEvent else "mapping", start, start)
            span.style = "flow" if event.flow_style else ""
            self.fill(span)
        if event.anchor:
            self.anchors[event.anchor] = span
            span.linked = True
        return span

    def end_of_block(self, start: int, end: int, value: str) -> int:
        """libyaml's mark lies beyond the blank lines that follow, even when they are not kept."""
        source = self.text[start:end]
        if value.endswith("\n\n") or value == "\n":
            return start + len(source.removesuffix("\n").removesuffix("\r"))
        return start + len(source.rstrip(" \t\r\n"))

    def fill(self, span: Span) -> None:
        while not isinstance(event := self.next_event(), yaml.CollectionEndEvent):
            first = self.span(event)
            if span.kind == "mapping":
                source = self.text[first.start : first.end]
                is_masked = first.style == '"' and source != self.masked[first.start : first.end]
                name = json.loads(source) if is_masked else event.value
                lead = _skip(_COLON, self.text, first.end)
                entry = Entry(first.start, lead, self.span(self.next_event()), name, first)
            elif span.style:
                entry = Entry(first.start, first.start, first)
            else:
                dash = _skip(_UP_TO_DASH, self.text, span.end)
                entry = Entry(dash, dash + 1, first)
            span.entries.append(entry)
            span.end = entry.value.end
            span.linked |= entry.value.linked
        if span.style and event.end_mark:
            span.end = event.end_mark.index
