"""Builds a `Document` from libyaml's events, so that limits hold before memory is spent."""

import json
import re
from collections.abc import Callable
from typing import Any, NoReturn

import yaml

from plait.support.errors import Problem, Refused, shorten
from plait.support.yaml.document import MAX_BYTES, NO_BREAK_SPACE, Document, Key
from plait.support.yaml.scalars import resolve

MAX_DEPTH = 32
MAX_VALUES = 1_000_000

_ESCAPE = re.compile(r"\\(?:u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|.)")
_HASH_WORD = re.compile(r" +#\w")
_REMEDIES = {
    "mapping values are not allowed": "Put text that holds ': ' in quotes, or fix the indentation.",
    "cannot start any token": "Indent with spaces, not tabs. Quote text that starts with @ or %.",
    "nesting depth": f"Keep to {MAX_DEPTH} levels.",
    "tab character": "Indent with spaces, not tabs.",
    "unexpected end of stream": "Close the quote that opens here.",
    "expected ','": "Close the bracket, or put text that holds : , [ ] { } in quotes.",
    "unknown escape": "Use single quotes around text with backslashes.",
}
# What comes along, unseen or unnoticed, when a file is pasted from a page or a chat.
_PASTED = {
    "\xa0": NO_BREAK_SPACE,
    "```": "Remove the ``` lines around the file.",
}


def parse(text: str, file: str | None = None) -> Document:
    """Raises `Refused` if the text cannot be read. Repeated keys go to the document's problems."""
    if text.lstrip().startswith("{"):
        text = _ESCAPE.sub(_join_surrogates, text)
    builder = _Builder(text, file)
    try:
        return builder.build()
    except yaml.MarkedYAMLError as error:
        cause = error.problem or "syntax error"
        remedy = next(
            (remedy for sign, remedy in _REMEDIES.items() if sign in cause),
            "Check the indentation and quotes on this line and the one before.",
        )
        unclosed = "end of stream" in cause or "expected ','" in cause or "expected ':'" in cause
        mark = (unclosed and error.context_mark) or error.problem_mark
        line = mark.line + 1 if mark else 1
        nearby = "\n".join(text.split("\n", line)[max(line - 2, 0) : line])
        remedy = next((cure for sign, cure in _PASTED.items() if sign in nearby), remedy)
        builder.refuse(line, f"This is not valid YAML: {cause}.", remedy)
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        builder.refuse(line, "The file holds a control character.", "Save it as plain UTF-8 text.")


def _join_surrogates(escape: re.Match[str]) -> str:
    """JSON writes an emoji as two escapes, which libyaml rejects."""
    return escape[0] if len(escape[0]) == 2 else str(json.loads(f'"{escape[0]}"'))


class _Builder:
    def __init__(self, text: str, file: str | None) -> None:
        self.next_event: Callable[[], Any] = yaml.CBaseLoader(text).get_event
        self.document = Document(None, file)
        self.anchors: dict[str, tuple[Any, Key]] = {}
        self.rows = text.splitlines() if re.search(r" #\w", text) else []
        self.size = 0
        self.count = 0

    def refuse(self, line: int, message: str, remedy: str) -> NoReturn:
        raise Refused(Problem(message, remedy, None, self.document.file, line))

    def build(self) -> Document:
        self.next_event()
        while isinstance(start := self.next_event(), yaml.DocumentStartEvent):
            data = self.value(self.next_event(), ())
            if data is not None and self.document.data is not None:
                line = start.start_mark.line + 1  # type: ignore[union-attr]
                self.refuse(line, "A second document starts here.", "Keep one in each file.")
            if data is not None:
                self.document.data = data
            self.next_event()
        return self.document

    def weigh(self, size: int, at: Key, line: int) -> None:
        self.size += size
        self.count += 1
        if len(at) > MAX_DEPTH:
            self.refuse(line, f"This is nested over {MAX_DEPTH} levels deep.", "Flatten it.")
        if self.size > MAX_BYTES or self.count > MAX_VALUES:
            cause = "With its aliases expanded, the file is over 10 MB or 1,000,000 values."
            self.refuse(line, cause, "Split it up.")

    def value(self, event: Any, at: Key) -> Any:
        line = event.start_mark.line + 1
        self.document.lines.setdefault(at, line)
        kind = type(event)
        if kind is yaml.AliasEvent:
            if event.anchor not in self.anchors:
                remedy = "Define the anchor above it, or put text that starts with * in quotes."
                self.refuse(line, f"The alias *{shorten(event.anchor)} has no anchor.", remedy)
            return self.copy(*self.anchors[event.anchor], at, line)
        if event.tag not in (None, "!", "tag:yaml.org,2002:str"):
            cause = f"The tag {shorten(event.tag)} is not supported."
            self.refuse(line, cause, "Remove it, or put text that starts with ! in quotes.")
        self.weigh(len(event.value) if kind is yaml.ScalarEvent else 1, at, line)
        value: Any
        if kind is yaml.MappingStartEvent:
            value = self.mapping(at)
        elif kind is yaml.SequenceStartEvent:
            value = []
            while not isinstance(item := self.next_event(), yaml.SequenceEndEvent):
                value.append(self.value(item, (*at, len(value))))
        else:
            value = event.value if event.style or event.tag else resolve(event.value)
            if value is not None and type(value) is not str:
                self.document.spellings[at] = event.value
            elif self.rows and not event.style and self.hash_follows(event.end_mark):
                self.document.cut_at_hash.append(at)
        if event.anchor:
            self.anchors[event.anchor] = value, at
        return value

    def hash_follows(self, end: Any) -> bool:
        return end.line < len(self.rows) and bool(_HASH_WORD.match(self.rows[end.line], end.column))

    def mapping(self, at: Key) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        lines = self.document.lines
        key: Any
        while not isinstance(key := self.next_event(), yaml.MappingEndEvent):
            line = key.start_mark.line + 1
            if type(key) is not yaml.ScalarEvent:
                self.refuse(line, "A key must be text.", "Put text that starts with {{ in quotes.")
            place = (*at, key.value)
            self.weigh(len(key.value), place, line)
            if key.value in mapping:
                cause = f"'{shorten(key.value)}' is repeated; it is also on line {lines[place]}."
                remedy = "Remove or rename one of them."
                self.document.add(Problem(cause, remedy, None, self.document.file, line))
            lines[place] = line
            mapping[key.value] = self.value(self.next_event(), place)
        if "<<" in mapping:
            self.merge(mapping, at)
        return mapping

    def merge(self, mapping: dict[str, Any], at: Key) -> None:
        """Merge keys left the standard in 1.2, but people still write them."""
        given, origin = mapping["<<"], (*at, "<<")
        bases = {origin: given}
        if isinstance(given, list):
            bases = {(*origin, index): base for index, base in enumerate(given)}
        if all(isinstance(base, dict) for base in bases.values()):
            del mapping["<<"]
            line = self.document.lines[origin]
            for place, base in bases.items():
                for key in [key for key in base if key not in mapping]:
                    mapping[key] = self.copy(base[key], (*place, key), (*at, key), line)

    def copy(self, value: Any, origin: Key, at: Key, line: int) -> Any:
        self.weigh(len(value) if isinstance(value, str) else 1, at, line)
        if isinstance(value, dict):
            self.size += sum(map(len, value))
            return {k: self.copy(v, (*origin, k), (*at, k), line) for k, v in value.items()}
        if isinstance(value, list):
            return [self.copy(v, (*origin, i), (*at, i), line) for i, v in enumerate(value)]
        if origin in self.document.spellings:
            self.document.spellings[at] = self.document.spellings[origin]
        return value
