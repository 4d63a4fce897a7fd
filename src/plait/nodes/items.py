"""Splits a map's input into items."""

import csv
import io
import re
from collections import Counter
from typing import Any, Literal

from plait.engine.data import as_text
from plait.support.errors import PlaitError
from plait.support.fences import unfenced
from plait.support.jsontext import NotJson, read_json

Split = Literal["auto", "json", "lines", "csv"]

MAX_ITEMS = 100_000
_LINE_END = re.compile(r"\r\n?|\n")
# A broken array, or JSON that is spread over lines. `[1] First` and one object a line are lines.
_MEANT_AS_JSON = re.compile(r"""\[\s*["'{]|\[[^\]]*+\]\Z|(?=[\[{])[^\n]*[,\[{]\r?\n""")
_SEPARATOR_HINT = re.compile(r"sep=(.)\r?\n")
_DELIMITERS = ",;\t|"
_SAMPLE = 20_000


class BadRow(PlaitError):
    """Stands in the place of a row that cannot be read, so that it costs only itself."""


def split_items(value: Any, split: Split) -> list[Any]:
    items = value if isinstance(value, list) else _split(value, split)
    if len(items) > MAX_ITEMS:
        raise PlaitError(f"There are {len(items):,} items, over the limit of {MAX_ITEMS:,}.")
    return items


def _split(value: Any, split: Split) -> list[Any]:
    text = as_text(value).removeprefix("\ufeff")
    body = unfenced(text)
    if split == "csv":
        return _rows(body)
    if split != "lines":
        try:
            return _array(read_json(text))
        except NotJson as error:
            if split == "json" or not isinstance(value, str) or _MEANT_AS_JSON.match(body.strip()):
                remedy = "Correct it, or set 'split: lines'."
                raise PlaitError(f"The input is not a JSON array: {error}. {remedy}") from None
    return [line for line in map(str.strip, _LINE_END.split(body)) if line]


def _array(data: Any) -> list[Any]:
    # Providers want an object at the top of a schema, so a list often comes wrapped in one.
    if isinstance(data, dict) and len(data) == 1:
        [data] = data.values()
    if not isinstance(data, list):
        raise NotJson("it holds something else")
    return data


def _rows(text: str) -> list[dict[str, str] | BadRow]:
    """Each row as an object keyed by the header."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    if hint := _SEPARATOR_HINT.match(text):
        text, delimiter = text[hint.end() :], hint[1]
    else:
        delimiter = max(_DELIMITERS, key=lambda candidate: _regularity(text[:_SAMPLE], candidate))
    rows = _read(text, delimiter, strict=True)
    rows = _without_title(rows)
    if not rows:
        return []
    header = [name or f"column {place}" for place, name in enumerate(rows[0][1], 1)]
    if repeated := [name for name, count in Counter(header).items() if count > 1]:
        raise PlaitError(f"The CSV header has the column '{repeated[0]}' twice. Rename one.")
    return [
        dict(zip(header, cells + [""] * (len(header) - len(cells)), strict=True))
        if len(cells) <= len(header)
        else BadRow(f"Line {line} has {len(cells)} cells under {len(header)} headings.")
        for line, cells in rows[1:]
    ]


def _read(text: str, delimiter: str, *, strict: bool) -> list[tuple[int, list[str]]]:
    """The rows that hold anything, each with its line and without its trailing empty cells."""
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows = []
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                rows.append((reader.line_num, cells))
    except csv.Error as error:
        raise PlaitError(f"Line {reader.line_num} of the CSV cannot be read: {error}.") from None
    # A quote that never closes would silently swallow every later row.
    if strict and rows and _ends_inside_quotes(text, delimiter):
        line = rows[-2][0] + 1 if len(rows) > 1 else 1
        raise PlaitError(f"A quote that opens on line {line} of the CSV never closes. Close it.")
    return rows


def _ends_inside_quotes(text: str, delimiter: str) -> bool:
    lines = io.StringIO(f"{text}\nend", newline="")
    *_, last = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    return last != ["end"]


def _regularity(sample: str, delimiter: str) -> tuple[int, int]:
    """How many rows this delimiter cuts to one width, and that width."""
    widths = Counter(len(cells) for _, cells in _read(sample, delimiter, strict=False))
    return max(((count, width) for width, count in widths.items() if width > 1), default=(0, 0))


def _without_title(rows: list[tuple[int, list[str]]]) -> list[tuple[int, list[str]]]:
    """Lone cells above a wider table are a title only if an empty row sets them apart."""
    widths = [len(cells) for _, cells in rows[:20]]
    lone = next((place for place, width in enumerate(widths) if width > 1), 0)
    if not lone or 2 * widths[lone:].count(1) >= len(widths[lone:]):
        return rows
    if rows[lone][0] > rows[lone - 1][0] + 1:
        return rows[lone:]
    raise PlaitError(
        f"Line {rows[0][0]} of the CSV has one cell, but the rows below have more. If it is a "
        "title, remove it; if it is the header, name every column, or quote the values below."
    )
