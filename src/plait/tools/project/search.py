"""Searches a project's text files, skipping what git ignores."""

import os
import time
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import Any

from plait.support.errors import PlaitError, shorten
from plait.tools.project.ignores import Ignores
from plait.tools.project.paths import Project, folded, is_secret, open_file, open_subfolder
from plait.tools.project.text import MAX_FILE_BYTES

MAX_MATCHES = 200
MAX_SECONDS = 30

_FIRST_READ = 1 << 16
# Calling RE2 costs more than matching a small file, so files are matched in batches.
_BATCH_BYTES = 1 << 18
_SHOWN_BYTES = 300
_MOST_DEPTH = 100

_File = tuple[str, str, Ignores]
"""Its folder as a prefix, its name, and the rules that apply there."""


class _Enough(Exception):
    """Ends the search early. Its text says why."""


class Search:
    def __init__(self, project: Project, pattern: str) -> None:
        self._project = project
        self._pattern = _compile(pattern)
        self._deadline = time.monotonic() + MAX_SECONDS
        self._files: list[_File] = []
        self._contents: list[bytes] = []
        self._size = 0
        self._lines: list[str] = []
        self._too_large: list[str] = []

    def abandon(self) -> None:
        self._deadline = 0

    def run(self, path: Path) -> str:
        notes = []
        try:
            self._start(path)
            self._match()
        except _Enough as reason:
            notes.append(f"[Cut: {reason} Narrow the pattern or the path.]")
        if self._too_large:
            notes.append(f"[Too large to search: {shorten(', '.join(self._too_large), 500)}]")
        return "\n".join([*(self._lines or ["No matches."]), *notes])

    def _start(self, path: Path) -> None:
        project = self._project
        if path.is_dir():
            prefix = "" if path == project.root else f"{project.name_of(path)}/"
            with project.open_folder(path) as folder:
                self._walk(folder, prefix, Ignores.above(project, path))
        else:
            content = project.read_bytes(path, MAX_FILE_BYTES + 1)
            self._add(("", project.name_of(path), Ignores()), content)

    def _walk(self, folder: int, prefix: str, ignores: Ignores) -> None:
        self._check_time()
        files, folders = [], []
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.is_file(follow_symlinks=False):
                    files.append(entry.name)
                elif entry.is_dir(follow_symlinks=False):
                    folders.append(entry.name)
        if ".gitignore" in files:
            with suppress(OSError):
                ignores = ignores.and_those_of(prefix, _read(folder, ".gitignore"))
        for name in sorted(files):
            with suppress(OSError):
                self._visit(folder, (prefix, name, ignores))
        for name in sorted(folders):
            inner = f"{prefix}{name}/"
            if self._may_enter(name, inner) and not ignores.match(inner):
                with suppress(OSError):
                    handle = open_subfolder(folder, name)
                    try:
                        self._walk(handle, inner, ignores)
                    finally:
                        os.close(handle)

    def _may_enter(self, name: str, inner: str) -> bool:
        project = self._project
        is_home = name == project.plait_home.name and project.root / inner == project.plait_home
        return folded(name) != ".git" and not is_home and inner.count("/") <= _MOST_DEPTH

    def _visit(self, folder: int, file: _File) -> None:
        """Whether a small file is wanted is asked only if it matches: asking costs more."""
        handle = open_file(folder, file[1])
        try:
            content = os.read(handle, _FIRST_READ)
            if len(content) == _FIRST_READ:
                if b"\0" in content or not _is_wanted(file):
                    return
                content += os.read(handle, min(os.fstat(handle).st_size, MAX_FILE_BYTES))
        finally:
            os.close(handle)
        self._add(file, content)

    def _add(self, file: _File, content: bytes) -> None:
        if len(content) > MAX_FILE_BYTES:
            self._too_large.append(file[0] + file[1])
        elif content and b"\0" not in content:
            if b"\r" in content:
                content = content.replace(b"\r\n", b"\n")
            self._files.append(file)
            self._contents.append(content.removeprefix(b"\xef\xbb\xbf").removesuffix(b"\n"))
            self._size += len(content)
            if self._size > _BATCH_BYTES:
                self._match()

    def _match(self) -> None:
        self._check_time()
        files, contents = self._files, self._contents
        self._files, self._contents, self._size = [], [], 0
        batch, place = b"\n".join(contents), 0
        ends = list(accumulate(len(content) + 1 for content in contents))
        while files and place <= len(batch) and (found := self._pattern.search(batch, place)):
            index = bisect_right(ends, found.start())
            place = ends[index]
            if _is_wanted(file := files[index]):
                for number, line in self._matching_lines(contents[index]):
                    if len(self._lines) == MAX_MATCHES:
                        raise _Enough(f"these are the first {MAX_MATCHES} matches.")
                    self._lines.append(f"{file[0]}{file[1]}:{number}:{line}")

    def _matching_lines(self, content: bytes) -> Iterator[tuple[int, str]]:
        number, counted, place = 1, 0, 0
        while place <= len(content) and (found := self._pattern.search(content, place)):
            start = content.rfind(b"\n", 0, found.start()) + 1
            end = content.find(b"\n", found.start())
            end = len(content) if end < 0 else end
            number, counted, place = number + content.count(b"\n", counted, start), start, end + 1
            first = max(start, min(found.start() - _SHOWN_BYTES // 3, end - _SHOWN_BYTES))
            last = min(end, first + _SHOWN_BYTES)
            line = content[first:last].decode(errors="replace")
            yield number, "…" * (first > start) + line + "…" * (last < end)

    def _check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise _Enough(f"the search was ended after {MAX_SECONDS} s.")


def _is_wanted(file: _File) -> bool:
    prefix, name, ignores = file
    return not is_secret(name) and not ignores.match(prefix + name)


def _read(folder: int, name: str) -> bytes:
    with os.fdopen(open_file(folder, name), "rb") as file:
        return file.read(MAX_FILE_BYTES) or b""


def _compile(pattern: str) -> Any:
    """RE2 matches in linear time, so no pattern can hang a search."""
    import re2

    # These would match a batch's ends, not a line's.
    if not pattern or any(escape in pattern.replace("\\\\", "") for escape in (r"\A", r"\z")):
        raise PlaitError("Give a pattern that is found within a line. ^ and $ match its ends.")
    options = re2.Options()
    options.log_errors, options.never_nl, options.never_capture = False, True, True
    try:
        return re2.compile(f"(?m){pattern}".encode(), options)
    except re2.error as error:
        cause = shorten(error.args[0].decode(errors="replace").replace("(?m)", ""), 120)
        raise PlaitError(
            f"The pattern is bad: {cause}. It is a regular expression with no look-around or "
            "back-references; put \\ before a literal ( [ { . * + ? or |."
        ) from None
