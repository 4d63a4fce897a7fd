"""Splits a map's input into items."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import Any, Literal

from plait.engine.data import as_text
from plait.nodes.table import read_table
from plait.support.errors import PlaitError, shorten
from plait.support.fences import unfenced
from plait.support.jsontext import NotJson, read_json

Split = Literal["auto", "json", "lines", "csv"]

MAX_ITEMS = 100_000
_LINE = re.compile(r"[^\r\n]+")
# `[1] First`, and one object a line, are lines.
_MEANT_AS_JSON = re.compile(
    r"""
    \[\s*+["'{]                       # an array, or Python's way to print a list
    | \[[^\]]*+\]\Z                   # all of it in one pair of brackets
    | (?=[\[{])[^\n]*[,\[{]\r?\n      # spread over lines
    """,
    re.VERBOSE,
)
_ARRAY_UNDER_WORDS = re.compile(r'\n\[\s*+["{]')
_FILE_NAME = re.compile(r".{1,200}\.(csv|tsv|txt|xlsx?)", re.IGNORECASE)


def split_items(values: Iterable[Any], split: Split, *, wary: bool = True) -> list[Any]:
    """The items of all the values. A row that cannot be read is a `BadRow`.

    If `wary`, text that could be split but was hardly meant to be is refused.
    """
    found = (item for each in values for item in _split(each, split, wary))
    items = list(islice(found, MAX_ITEMS + 1))
    if len(items) > MAX_ITEMS:
        raise PlaitError(f"There are over {MAX_ITEMS:,} items. Split them over several runs.")
    return items


def _split(value: Any, split: Split, wary: bool) -> Iterable[Any]:
    if isinstance(value, list):
        return value
    text = as_text(value).removeprefix("\ufeff")
    body = unfenced(text)
    if split == "csv":
        if wary and _FILE_NAME.fullmatch(name := body.strip()):
            raise PlaitError(
                f"'{shorten(name)}' is a file's name, not a table. "
                "Give what it holds, as in `plait run FLOW - < FILE`."
            )
        return read_table(body)
    if split != "lines":
        try:
            return _array(read_json(text))
        except NotJson as error:
            meant = _MEANT_AS_JSON.match(body.strip()) or (wary and _ARRAY_UNDER_WORDS.search(body))
            if split == "json" or not isinstance(value, str) or meant:
                remedy = "Correct it, or set 'split: lines'."
                raise PlaitError(f"The input is not a JSON array: {error}. {remedy}") from None
    return filter(None, (line[0].strip() for line in _LINE.finditer(body)))


def _array(data: Any) -> list[Any]:
    # Providers want an object at the top of a schema, so a list often comes wrapped in one.
    if isinstance(data, dict) and len(data) == 1:
        [data] = data.values()
    if not isinstance(data, list):
        raise NotJson("it holds something else")
    return data
