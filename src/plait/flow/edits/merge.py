"""Makes a change again in a text that someone else has changed since, and keeps their work."""

from collections.abc import Hashable, Sequence
from difflib import SequenceMatcher
from typing import Any, TypeVar

from plait.flow.edits.draft import Draft
from plait.support.errors import Refused
from plait.support.yaml import Document, parse
from plait.support.yaml.edit import rewrite

_Item = TypeVar("_Item", bound=Hashable)
_ABSENT = object()


class Overlap(Exception):
    """Both changes concern the same thing."""


def merge(before: str, after: str, now: str) -> str:
    """`now`, with the change that leads from `before` to `after`."""
    if now == before:
        return after
    try:
        base, mine, theirs = (parse(text).data for text in (before, after, now))
        if not all(isinstance(data, dict) for data in (base, mine, theirs)):
            raise Overlap
        merged = _merge_flows(base, mine, theirs)
        if _dangling(merged) - _dangling(mine) - _dangling(theirs):
            raise Overlap
        # The data decides. Merging lines as well brings back comments and quoting.
        text = _merge_lines(before, after, now) or now
        return text if _holds(text, merged) else rewrite(now, merged)
    except Refused:
        raise Overlap from None


def _merge_flows(base: Any, mine: Any, theirs: Any) -> dict[str, Any]:
    """A place on the canvas is not worth a refusal: where both moved a node, theirs stands."""
    was, ours, others = (side.get("layout") or {} for side in (base, mine, theirs))
    if all(isinstance(layout, dict) for layout in (was, ours, others)) and was != others:
        untouched = {id for id in was | ours if was.get(id) == others.get(id)}
        layout = {id: (ours if id in untouched else others).get(id) for id in others | ours}
        layout = {id: place for id, place in layout.items() if place is not None}
        base, mine, theirs = (side | {"layout": layout} for side in (base, mine, theirs))
    return dict(_merge(base, mine, theirs))


def _merge(base: Any, mine: Any, theirs: Any) -> Any:
    if mine in (base, theirs):
        return theirs
    if theirs == base:
        return mine
    sides = (base, mine, theirs)
    if all(isinstance(side, dict) for side in sides):
        keys = _with_additions(list(theirs), list(mine))
        values = {k: _merge(*(side.get(k, _ABSENT) for side in sides)) for k in keys}
        return {key: value for key, value in values.items() if value is not _ABSENT}
    lists: list[Any] = [[] if side is _ABSENT else side for side in sides]
    if all(map(_is_names, lists)):
        return _merge_names(*lists)
    raise Overlap


def _is_names(value: Any) -> bool:
    """Such as wires, tools and members."""
    is_texts = isinstance(value, list) and all(isinstance(item, str) for item in value)
    return is_texts and len(set(value)) == len(value)


def _merge_names(base: list[str], mine: list[str], theirs: list[str]) -> list[str]:
    removed, added = set(base) - set(mine), set(mine) - set(base)
    reordered = [n for n in base if n not in removed] != [n for n in mine if n not in added]
    if reordered or not removed.issubset(theirs):
        raise Overlap
    wanted = added.union(theirs) - removed
    return [name for name in _with_additions(theirs, mine) if name in wanted]


def _with_additions(items: Sequence[_Item], other: Sequence[_Item]) -> list[_Item]:
    """`items`, with those that only `other` has, each after the one that it follows there."""
    following: dict[_Item, list[_Item]] = {item: [item] for item in items}
    place = leading = list[_Item]()
    for item in other:
        if item in following:
            place = following[item]
        else:
            place.append(item)
    return [*leading, *(item for run in following.values() for item in run)]


def _dangling(data: dict[str, Any]) -> set[str]:
    draft = Draft(Document(data))
    return draft.mentioned() - draft.nodes.keys()


def _merge_lines(before: str, after: str, now: str) -> str | None:
    """None if both changed the same line."""
    base = before.splitlines(keepends=True)
    hunks = [
        (start, end, lines[first:last])
        for lines in (text.splitlines(keepends=True) for text in (after, now))
        for tag, start, end, first, last in SequenceMatcher(None, base, lines).get_opcodes()
        if tag != "equal"
    ]
    merged, place = [], 0
    for start, end, lines in sorted(hunks, key=lambda hunk: hunk[:2]):
        if start < place:
            return None
        merged += [*base[place:start], *lines]
        place = end
    return "".join([*merged, *base[place:]])


def _holds(text: str, data: Any) -> bool:
    try:
        document = parse(text)
    except Refused:
        return False
    return not document.problems and document.data == data
