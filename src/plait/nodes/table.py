"""Reads CSV as people save it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from plait.support.errors import PlaitError, shorten

MAX_CELLS = 10_000_000

_SEPARATOR_HINT = re.compile(r'sep=([^\w"\r\n])\r?\n')
_DELIMITERS = ",;\t|"
_SAMPLE_CHARACTERS = 20_000
_SAMPLE_ROWS = 20


class BadRow(PlaitError):
    """Stands in the place of a row that cannot be read, so that it costs only itself."""


class _Row(NamedTuple):
    line: int
    cells: list[str]


def read_table(text: str) -> Iterator[dict[str, str] | BadRow]:
    """Each row as an object keyed by the header."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text) + 10))
    if hint := _SEPARATOR_HINT.match(text):
        text, delimiter = text[hint.end() :], hint[1]
    else:
        sample = text[:_SAMPLE_CHARACTERS]
        delimiter = max(_DELIMITERS, key=lambda candidate: _regularity(sample, candidate))
    rest = _closed_rows(text, delimiter)
    first = _without_title(list(islice(rest, _SAMPLE_ROWS)))
    header = _header(first[0].cells) if first else []
    for number, (line, cells) in enumerate(chain(first[1:], rest), 1):
        if number * len(header) > MAX_CELLS:
            raise PlaitError(f"The table has over {MAX_CELLS:,} cells. Split it up.")
        if len(cells) > len(header):
            yield BadRow(f"Line {line} has {len(cells)} cells under {len(header)} headings.")
        else:
            yield dict(zip(header, cells + [""] * (len(header) - len(cells)), strict=True))


def _header(cells: list[str]) -> list[str]:
    names = [name or f"column {place}" for place, name in enumerate(cells, 1)]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise PlaitError(f"The CSV header has the column '{shorten(twice[0])}' twice. Rename one.")
    return names


def _rows(text: str, delimiter: str) -> Iterator[_Row]:
    """The rows that hold anything, without their trailing empty cells."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield _Row(reader.line_num, cells)
    except csv.Error as error:
        raise PlaitError(f"Line {reader.line_num} of the CSV cannot be read: {error}.") from None


def _closed_rows(text: str, delimiter: str) -> Iterator[_Row]:
    """A quote that never closes swallows every later row, and so also one added to find that."""
    rows = _rows(f"{text}\nend{delimiter}end", delimiter)
    line, last = 1, next(rows)
    for row in rows:
        yield last
        line, last = last.line + 1, row
    if last.cells != ["end", "end"]:
        raise PlaitError(f"A quote that opens on line {line} of the CSV never closes. Close it.")


def _regularity(sample: str, delimiter: str) -> tuple[int, int]:
    """How many rows this delimiter cuts to one width, and that width."""
    widths = Counter(len(row.cells) for row in _rows(sample, delimiter))
    return max(((count, width) for width, count in widths.items() if width > 1), default=(0, 0))


def _without_title(rows: list[_Row]) -> list[_Row]:
    """Lone cells above a wider table are a title only if an empty row sets them apart."""
    widths = [len(row.cells) for row in rows]
    lone = next((place for place, width in enumerate(widths) if width > 1), 0)
    if not lone or 2 * widths[lone:].count(1) >= len(widths[lone:]):
        return rows
    if rows[lone].line > rows[lone - 1].line + 1:
        return rows[lone:]
    raise PlaitError(
        f"Line {rows[0].line} of the CSV has one cell, but the rows below have more. If it is a "
        "title, remove it; if it is the header, name every column, or quote the values below."
    )
