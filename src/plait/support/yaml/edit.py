"""Changes the data in a YAML or JSON text, and leaves all else as it was typed.

Each function returns the new text. Each parses its own result, and raises `Refused` unless that
holds exactly the data asked for.
"""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import msgspec

from plait.support.errors import Problem, Refused
from plait.support.files import write_atomically
from plait.support.yaml.document import Document, Key
from plait.support.yaml.edit_spans import Span, read_spans
from plait.support.yaml.edit_splices import Splicer
from plait.support.yaml.edit_style import Style
from plait.support.yaml.parse import parse

_BOM = "\ufeff"
_NEWLINE = re.compile(r"\r\n|\n|\r")


def set_value(text: str, at: Key, value: Any, file: str | None = None) -> str:
    """Mappings on the way are made if they are missing."""
    data = copy_of(_data_of(text, file))
    _holder(data, at, file)[at[-1]] = value
    return rewrite(text, data, file)


def rewrite(text: str, data: dict[str, Any], file: str | None = None) -> str:
    """`text`, changed as little as will make it hold `data`: any number of edits in one pass.

    An item that is new in a list is inserted. A new key in the place of an old one is a rename, and
    keeps its comments, if it has the same value or the same keys under it.
    """
    body = text.removeprefix(_BOM)
    wanted = msgspec.json.encode(data, order="sorted")
    for candidate in _candidates(body, copy_of(data), file):
        with suppress(Refused):
            if msgspec.json.encode(_data_of(candidate, file), order="sorted") == wanted:
                return text[: len(text) - len(body)] + candidate
    cause = "This change cannot be made without disturbing the rest of the file."
    raise Refused(Problem(cause, "Make it in the file's text.", file=file))


def save_text(path: Path, text: str, *, mode: int = 0o666) -> None:
    """The counterpart of `read_text`: atomic, and a byte-order mark stays if the file has one."""
    mark = b""
    with suppress(FileNotFoundError), path.open("rb") as file:
        mark = codecs.BOM_UTF8 if file.read(3) == codecs.BOM_UTF8 else b""
    write_atomically(path, mark + text.removeprefix(_BOM).encode(), mode=mode)


def copy_of(data: Any) -> Any:
    return msgspec.json.decode(msgspec.json.encode(data))


def parse_edited(text: str, file: str | None) -> Document:
    """As `parse`, at no cost for the text that was just edited. Its data must not be changed."""
    document = _parsed(text, file)
    return replace(document, problems=list(document.problems))


_parsed = lru_cache(maxsize=1)(parse)  # One edit's result is the next one's start.


def _data_of(text: str, file: str | None) -> Any:
    document = _parsed(text.removeprefix(_BOM), file)
    if document.problems:  # With a repeated key, nobody can say which one is meant.
        raise Refused(*document.problems)
    if not isinstance(document.data, dict | None):
        raise Refused(document.problem((), "The file is not a mapping of keys.", "Correct it."))
    return document.data or {}


def _holder(data: Any, at: Key, file: str | None) -> Any:
    for key, inner in pairwise(at):
        if isinstance(data, dict) and data.get(key) is None:
            data[key] = {}
        data = data[key]
        if not isinstance(data, dict if isinstance(inner, str) else list):
            cause = f"'{key}' cannot hold '{inner}'."
            raise Refused(Problem(cause, "Correct it in the file's text.", file=file))
    return data


def _candidates(text: str, data: dict[str, Any], file: str | None) -> Iterator[str]:
    """The best result first. The others serve where a block of text would swallow what follows."""
    found = _NEWLINE.search(text)
    newline = found[0] if found else "\n"
    padding = "" if not text or text.endswith(newline[-1]) else newline
    padded = text + padding
    root = read_spans(padded)
    style = _style_of(padded, root) if root else Style()
    for each in (style, replace(style, block_scalars=False)):
        for source in dict.fromkeys((text, padded)):
            splicer = Splicer(padded, newline, each)
            if root:
                splicer.collection(root, _data_of(source, file), data)
            else:
                splicer.add_lines(len(padded), each.entries(data, 0))
            yield splicer.result().removesuffix(padding if source == text else "")


def _style_of(text: str, root: Span) -> Style:
    if root.style:
        return Style(is_json=all(entry.key and entry.key.style == '"' for entry in root.entries))

    def column(place: int) -> int:
        return place - text.rfind("\n", 0, place)

    steps = {
        entry.value.kind: column(entry.value.entries[0].start) - column(entry.start)
        for entry in root.entries
        if entry.value.is_block and "\n" in text
    }
    step = steps.get("mapping", 2)
    return Style(step=step, dash_step=steps.get("list", step))
