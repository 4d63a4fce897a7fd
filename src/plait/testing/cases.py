"""Cases for an evaluation, from YAML, JSON Lines or CSV."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct

from plait.nodes.items import split_items
from plait.nodes.table import BadRow
from plait.support.errors import PlaitError, Problem, Refused, shorten, suggest
from plait.support.jsontext import NotJson, decode
from plait.support.yaml import Document, conform, parse, read_text
from plait.testing.expectations import Expect
from plait.testing.kept import read_test_file, report_blanks


class Case(Expect, kw_only=True):
    message: str
    name: str = ""
    notes: str = ""
    max_cost: Annotated[float, Meta(ge=0)] | None = None
    """In US dollars."""
    rubric: str | None = None
    """What a model is to judge the result by."""


class Cases(Struct, kw_only=True):
    plait_test: int = 1
    flow: str | None = None
    """Relative to this file."""
    cases: list[Case]


def read_cases(path: Path) -> Cases:
    """Raises `Refused` with every fault in the file."""
    text, file = read_text(path), str(path)
    suffix = path.suffix.lower()
    if suffix in (".yaml", ".yml"):
        found = _from_yaml(parse(text, file))
    elif suffix in (".jsonl", ".ndjson"):
        found = _from_records(_lines(text, file))
    elif suffix in (".csv", ".tsv"):
        found = _from_records(_rows(text, file))
    else:
        remedy = "Save them as .yaml, .jsonl or .csv."
        raise Refused(Problem("Cases cannot be read from this kind of file.", remedy, file=file))
    if not found.cases:
        raise Refused(Problem("There are no cases in it.", "Add one, with a 'message'.", file=file))
    return found


def _from_yaml(document: Document) -> Cases:
    if isinstance(document.data, dict) and "calls" in document.data:
        remedy = "Play it without --live, or record it again with --update."
        raise Refused(document.problem(("calls",), "This is a kept run, not cases.", remedy))
    found = read_test_file(document, Cases)
    for place, case in enumerate(found.cases):
        case.check(document, ("cases", place))
        written = document.data["cases"]
        written = written[place] if isinstance(written, list) else written
        report_blanks(document, ("cases", place), written)
    if document.problems:
        raise Refused(*document.problems)
    return found


def _from_records(records: list[tuple[Document, str | None]]) -> Cases:
    cases = []
    problems: dict[str, Problem] = {}
    for document, label in records:
        for key in () if document.problems else document.data:
            if key not in Case.__struct_fields__:
                remedy = f"{suggest(key, Case.__struct_fields__)} Free text goes under 'notes'."
                document.report((), f"A case cannot have '{shorten(key)}'.", remedy)
        if not document.problems and (case := conform(document, (), document.data, Case, "case")):
            case.check(document, ())
            cases.append(case)
        for found in document.problems:  # A misspelt column is told once, not on every row.
            problem = Problem(found.message, found.remedy, label, found.file, found.line)
            problems.setdefault(found.message, problem)
    if problems:
        raise Refused(*problems.values())
    return Cases(cases=cases)


def _lines(text: str, file: str) -> list[tuple[Document, str | None]]:
    records: list[tuple[Document, str | None]] = []
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if line.strip():
            document = Document(None, file, {(): number})
            try:
                document.data = _decode(line, document)
            except NotJson as error:
                document.report((), f"This is not JSON: {error}.", "Write one object on each line.")
            if not document.problems and not isinstance(document.data, dict):
                document.report((), "This is not an object.", "Write one object on each line.")
            records.append((document, None))
    return records


def _decode(text: str, document: Document) -> Any:
    """Reports repeated keys, of which a decoder silently keeps the last."""

    def report_repeats(pairs: list[tuple[str, Any]]) -> None:
        for key, count in Counter(key for key, _ in pairs).items():
            if count > 1:
                document.report((), f"'{shorten(key)}' is repeated.", "Give it once.")

    value = decode(text)
    json.loads(text, object_pairs_hook=report_repeats)
    return value


def _rows(text: str, file: str) -> list[tuple[Document, str | None]]:
    try:
        rows = split_items([text.replace("\r\n", "\n")], "csv")
    except PlaitError as error:
        raise Refused(Problem(str(error), file=file)) from None
    records: list[tuple[Document, str | None]] = []
    for number, row in enumerate(rows, 1):
        document = Document({}, file)
        if isinstance(row, BadRow):
            document.report((), str(row), "Put text that holds the separator in quotes.")
        else:
            for heading, cell in row.items():
                _take_cell(document, re.sub(r"[\s-]+", "_", heading.lower()), cell)
        records.append((document, f"case {number}"))
    return records


def _take_cell(document: Document, column: str, cell: str) -> None:
    if not cell:
        return
    if column in document.data:
        document.report((), f"There are two columns '{column}'.", "Remove or rename one.")
    value: Any = cell
    if column == "contains":
        value = [line.strip() for line in cell.splitlines() if line.strip()]
    elif column in ("tools", "tool_called"):
        value = re.findall(r"[^\s,;]+", cell)
    elif column == "max_cost":  # 0,05 can mean one thing only. 1,000 is left to be refused.
        value = re.sub(r"^0,", "0.", cell.strip("$ \xa0"))
    elif column == "schema":
        try:
            value = _decode(cell, document)
        except NotJson as error:
            document.report((), f"The schema is not JSON: {error}.", "Correct it.")
    document.data[column] = value
