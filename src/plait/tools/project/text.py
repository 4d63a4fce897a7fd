"""Reads and changes text files, keeping their line ends and byte-order marks."""

import codecs
import os
from dataclasses import dataclass
from pathlib import Path

from plait.engine import Preview
from plait.engine.calls import MAX_STEP_CHARACTERS
from plait.engine.journal import fingerprint
from plait.support.errors import PlaitError
from plait.tools.project.lines import count_lines, hunks, line_start
from plait.tools.project.paths import Project
from plait.tools.project.protection import Protection

MAX_FILE_BYTES = 20_000_000
PAGE_CHARACTERS = 99_000

_BOM = "\ufeff"


def read_page(project: Project, path: Path, start: int, lines: int | None) -> str:
    """Whole lines from number `start` on, as many as fit in a result."""
    content = project.read_bytes(path, MAX_FILE_BYTES + 1)
    whole = len(content) <= MAX_FILE_BYTES
    text = _plain(_decode(project.name_of(path), content, whole=whole).removeprefix(_BOM))
    total = max(count_lines(text), 1)
    size = f"{total:,} lines" if whole else f"over {MAX_FILE_BYTES // 1_000_000} MB"
    if start > total:
        raise PlaitError(f"Line {start:,} is out of reach: the file has {size}.")
    rest = text[line_start(text, start - 1) :]
    page = rest[: line_start(rest, lines)] if lines else rest
    if len(page) <= PAGE_CHARACTERS:
        return page
    page = page[: page.rfind("\n", 0, PAGE_CHARACTERS) + 1] or page[:PAGE_CHARACTERS] + "…\n"
    after = start + page.count("\n")
    return f"{page}[Cut: the file has {size}. Go on with start={after}, or search it.]"


def read_all(project: Project, path: Path) -> str:
    text = _plain(_read_whole(project, path).removeprefix(_BOM))
    if len(text) > MAX_STEP_CHARACTERS:
        raise PlaitError(
            f"'{project.name_of(path)}' is over the {MAX_STEP_CHARACTERS:,} characters that a "
            "step can pass on. Split it, or give the tool to an agent, which reads in pages."
        )
    return text


@dataclass
class Change:
    path: Path
    name: str
    before: str | None
    """None for a new file."""
    after: str
    rests_on: str | None
    """The text that is replaced."""

    def preview(self) -> Preview:
        old = self.name if self.before is not None else os.devnull
        lines = hunks(_plain(self.before or ""), _plain(self.after)) or ["(no line changes)"]
        diff = "\n".join([f"--- {old}", f"+++ {self.name}", *lines])
        return Preview(diff, fingerprint((os.fsencode(self.name), self.rests_on)))


def plan_write(project: Project, name: str, content: str) -> Change:
    path = _writable(project, name)
    try:
        before = _read_whole(project, path)
    except FileNotFoundError:
        return Change(path, project.name_of(path), None, content, None)
    after = (_BOM if before.startswith(_BOM) else "") + _ended_like(before, content)
    return Change(path, project.name_of(path), before, after, before)


def plan_edit(project: Project, name: str, old: str, new: str) -> Change:
    path = _writable(project, name)
    before, name = _read_whole(project, path), project.name_of(path)
    text, old = _plain(before), _plain(old)
    if not old:
        raise PlaitError("`old` is empty. Give the text to replace, or write the whole file.")
    if (start := text.find(old)) < 0:
        raise PlaitError(f"`old` is not in '{name}'. Read the file, and copy the text exactly.")
    if (again := text.find(old, start + 1)) >= 0:
        first, second = (text.count("\n", 0, place) + 1 for place in (start, again))
        raise PlaitError(
            f"`old` matches more than once in '{name}', at lines {first} and {second}. "
            "Add some of the text around it, so that it matches once."
        )
    begin, end = (_place_in(before, text, place) for place in (start, start + len(old)))
    after = before[:begin] + _ended_like(before, new) + before[end:]
    lines = before[before.rfind("\n", 0, begin) + 1 : end] + before[end:].partition("\n")[0]
    # Other edits of the same file leave this one as it was shown.
    return Change(path, name, before, after, old if old.endswith("\n") else lines)


def _writable(project: Project, name: str) -> Path:
    path = project.resolve(name)
    Protection(project).check_write(path)
    if name.rstrip().endswith("/"):
        raise PlaitError(f"'{project.name_of(path)}/' names a folder. Write a file inside it.")
    # Replacing a file needs no right to write it, and root has that right to any file.
    if path.is_file() and not (path.stat().st_mode & 0o200 and os.access(path, os.W_OK)):
        raise PlaitError(f"'{project.name_of(path)}' is read-only.")
    return path


def _read_whole(project: Project, path: Path) -> str:
    content, name = project.read_bytes(path, MAX_FILE_BYTES + 1), project.name_of(path)
    if len(content) > MAX_FILE_BYTES:
        raise PlaitError(f"'{name}' is over {MAX_FILE_BYTES // 1_000_000} MB, which is too large.")
    return _decode(name, content, whole=True)


def _decode(name: str, content: bytes, *, whole: bool) -> str:
    if b"\0" in content:
        raise PlaitError(f"'{name}' is binary or UTF-16. This tool handles only UTF-8 text.")
    try:
        return codecs.getincrementaldecoder("utf-8")().decode(content, whole)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise PlaitError(f"'{name}' is not UTF-8 text (line {line}). Convert it first.") from None


def _plain(text: str) -> str:
    return text.replace("\r\n", "\n")


def _ended_like(model: str, text: str) -> str:
    """`text` with the line end that most of `model` has."""
    text = text.removeprefix(_BOM)
    if "\n" not in model:
        return text
    windows = 2 * model.count("\r\n") > model.count("\n")
    return _plain(text).replace("\n", "\r\n" if windows else "\n")


def _place_in(raw: str, plain: str, place: int) -> int:
    column = place - (plain.rfind("\n", 0, place) + 1)
    return line_start(raw, plain.count("\n", 0, place)) + column
