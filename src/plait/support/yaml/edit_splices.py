"""Finds the fewest changes to a text that turn its data into other data."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Any, NamedTuple

from msgspec.json import encode

from plait.support.yaml.edit_spans import Entry, Span, past_properties
from plait.support.yaml.edit_style import Style

_MERGE = "<<"
_HEADER = re.compile(r"[|>][-+0-9]*")
_MARGIN = re.compile(r"(?: *\r?\n)*( *)")
_SEPARATOR = re.compile(r",\s*")
_TRAILING_COMMA = re.compile(r"\s*,")


class Wanted(NamedTuple):
    """One entry of a collection as it should be, and the entry that it continues."""

    key: str | None
    value: Any
    entry: Entry | None = None
    old: Any = None


class Splicer:
    """Takes a text that ends in a line break."""

    def __init__(self, text: str, newline: str, style: Style) -> None:
        self.text = text
        self.newline = newline
        self.style = style
        self.splices: list[tuple[int, int, str]] = []
        # An alias may stay only if its anchor was reached and found unchanged.
        self.intact: set[Span] = set()

    def result(self) -> str:
        parts, place = [], 0
        for start, end, new in sorted(self.splices, key=lambda splice: splice[:2]):
            parts += [self.text[place:start], new]
            place = max(place, end)
        return "".join([*parts, self.text[place:]])

    def add_lines(self, place: int, lines: Sequence[str]) -> None:
        self.splices.append((place, place, "".join(line + self.newline for line in lines)))

    def collection(self, span: Span, old: Any, new: Any) -> None:
        plan = (
            self._plan_mapping(span, old, new) if type(new) is dict else _plan_list(span, old, new)
        )
        self._carry_out(span, plan)

    def _value(self, entry: Entry, old: Any, new: Any, *, bracketed: bool) -> None:
        span, same = entry.value, encode(old) == encode(new)
        if same and not span.linked:
            return
        if span.entries and new and type(old) is type(new) and self._can_splice(span, old, new):
            self.collection(span, old, new)
        elif not same or (span.origin and span.origin not in self.intact):
            self._replace(entry, new, bracketed=bracketed)
        if same:
            self.intact.add(span)

    def _can_splice(self, span: Span, old: Any, new: Any) -> bool:
        """An entry that shares its line with a dash cannot be taken away or pushed down."""
        first = span.entries[0]
        if span.style or self._starts_line(first.start):
            return True
        if type(new) is dict:
            return bool(first.name == next(iter(new)))
        return _plan_list(span, old, new)[0].entry is first

    def _plan_mapping(self, span: Span, old: dict[str, Any], new: dict[str, Any]) -> list[Wanted]:
        entries = {entry.name: entry for entry in span.entries}
        if _MERGE in entries and _MERGE not in old:
            added = [key for key in new if key not in entries]
            if old.keys() <= new.keys() and self._holds(entries[_MERGE].value):
                added = [k for k in added if k not in old or encode(old[k]) != encode(new[k])]
                old, new = old | {_MERGE: None}, new | {_MERGE: None}
            new = {key: new[key] for key in (*entries, *added) if key in new}
        names, keys = list(entries), list(new)
        plan = [Wanted(key, new[key]) for key in keys]
        for was, now, equal in _pairs(names, keys):
            name, key = names[was], keys[now]
            if equal or (name in old and _are_alike(old[name], new[key])):
                plan[now] = Wanted(key, new[key], entries[name], old[name])
        return plan

    def _holds(self, span: Span) -> bool:
        if span.origin:
            return span.origin in self.intact
        return all(self._holds(entry.value) for entry in span.entries)

    def _carry_out(self, span: Span, plan: list[Wanted]) -> None:
        for key, value, entry, old in plan:
            if entry is None or key == _MERGE:
                continue
            if entry.key and key != entry.name:
                written = self.style.inline(key, entry.key.style)
                self.splices.append((entry.key.start, entry.key.end, written))
            self._value(entry, old, value, bracketed=bool(span.style))
        kept = {wanted.entry.start for wanted in plan if wanted.entry}
        if not len(kept) == len(plan) == len(span.entries):
            (self._regroup_brackets if span.style else self._regroup_block)(span, plan, kept)

    def _regroup_block(self, span: Span, plan: list[Wanted], kept: set[int]) -> None:
        first = span.entries[0].start
        place, column = self._line_start(first), self._column(first)
        for key, value, entry, _ in plan:
            if entry:
                place = self._line_end(entry.value.end)
            else:
                self.add_lines(place, self.style.entry(key, value, column, _item_quote(span)))
        for entry in span.entries:
            if entry.start not in kept:
                self._drop_lines(entry)

    def _regroup_brackets(self, span: Span, plan: list[Wanted], kept: set[int]) -> None:
        entries, separator = span.entries, self._separator(span)
        fresh: list[str] = []
        for key, value, entry, _ in plan:
            if entry is None:
                fresh.append(self.style.inline_entry(key, value, _item_quote(span)))
            elif fresh:
                self.splices.append((entry.start, entry.start, separator.join([*fresh, ""])))
                fresh = []
        if not kept:
            start = entries[0].start if entries else span.end - 1
            end = entries[-1].value.end if entries else start
            self.splices.append((start, end, separator.join(fresh)))
            return
        last = max(index for index, entry in enumerate(entries) if entry.start in kept)
        for entry, following in pairwise(entries[: last + 1]):
            if entry.start not in kept:
                self.splices.append((entry.start, following.start, ""))
        start, end = entries[last].value.end, entries[-1].value.end
        self.splices.append((start, start, separator.join(["", *fresh])))
        if start < end and "#" in self.text[start : entries[last + 1].start]:
            comma = _TRAILING_COMMA.match(self.text, end)
            start, end = entries[last + 1].start, comma.end() if comma else end
        self.splices.append((start, end, ""))

    def _separator(self, span: Span) -> str:
        if len(span.entries) > 1:
            gap = self.text[span.entries[-2].value.end : span.entries[-1].start]
            if _SEPARATOR.fullmatch(gap):
                return gap
        if span.entries and self._starts_line(first := span.entries[0].start):
            return f",{self.newline}{self.text[self._line_start(first) : first]}"
        return ", "

    def _replace(self, entry: Entry, value: Any, *, bracketed: bool) -> None:
        span, is_empty = entry.value, entry.value.start == entry.value.end
        if bracketed or (span.style == "flow" and span.entries):
            written = self.style.inline(value, span.style)
            if is_empty and entry.key:
                self.splices.append((entry.key.end, entry.lead, f": {written}"))
            else:
                self.splices.append((span.start, span.end, written))
            return
        opening = past_properties(self.text, span)
        header = _HEADER.match(self.text, opening) if span.style in ("|", ">") else None
        below = self._line_end(header.end() if header else span.end)
        margin = _MARGIN.match(self.text, below, span.end) if header and below < span.end else None
        head, body = self.style.value(
            value,
            self._column(entry.start),
            span.style,
            is_item=entry.key is None,
            margin=len(margin[1]) if margin else None,
        )
        end = span.end
        if header:
            end = header.end()
            self.splices.append((below, self._line_end(span.end), ""))
        elif span.is_block and self._starts_line(span.entries[0].start):
            end = opening if span.start < span.entries[0].start else entry.lead
            for inner in span.entries:
                self._drop_lines(inner)
        if head and not (body or is_empty or span.is_block or self._starts_line(span.start)):
            self.splices.append((span.start, end, head))
        else:
            self.splices.append((entry.lead, end, head and f" {head}"))
        self.add_lines(below, body)

    def _drop_lines(self, entry: Entry) -> None:
        self.splices.append((self._line_start(entry.start), self._line_end(entry.value.end), ""))

    def _line_start(self, place: int) -> int:
        return self.text.rfind(self.newline[-1], 0, place) + 1

    def _line_end(self, place: int) -> int:
        return self.text.index(self.newline[-1], place) + 1

    def _column(self, place: int) -> int:
        return place - self._line_start(place)

    def _starts_line(self, place: int) -> bool:
        return not self.text[self._line_start(place) : place].strip()


def _are_alike(old: Any, new: Any) -> bool:
    if isinstance(old, dict) and isinstance(new, dict):
        return old.keys() == new.keys()
    return encode(old) == encode(new)


def _item_quote(span: Span) -> str:
    style = span.entries[-1].value.style if span.kind == "list" and span.entries else ""
    return style if style in ("'", '"') else ""


def _plan_list(span: Span, old: list[Any], new: list[Any]) -> list[Wanted]:
    plan = [Wanted(None, item) for item in new]
    for was, now, _ in _pairs(list(map(encode, old)), list(map(encode, new))):
        plan[now] = Wanted(None, new[now], span.entries[was], old[was])
    return plan


def _pairs(old: Sequence[Any], new: Sequence[Any]) -> list[tuple[int, int, bool]]:
    """Which old place each new place continues, in order, and whether the two are equal."""
    if old == new:
        return [(place, place, True) for place in range(len(old))]
    return [
        (was, now, tag == "equal")
        for tag, a, b, c, d in SequenceMatcher(None, old, new).get_opcodes()
        for was, now in zip(range(a, b), range(c, d), strict=False)
    ]
