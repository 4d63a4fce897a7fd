"""A file's data, with the line that each part of it came from."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from plait.support.errors import Problem, Refused

MAX_BYTES = 10_000_000
NO_BREAK_SPACE = "There is a no-break space here. Replace it with an ordinary space."
_MOST_PROBLEMS = 500

Key = tuple[str | int, ...]
"""Where a value is: the keys and indexes that lead to it."""


@dataclass
class Document:
    data: Any
    file: str | None = None
    lines: dict[Key, int] = field(default_factory=dict)
    # How numbers and booleans were typed, for settings that want text: `007` is not "7".
    spellings: dict[Key, str] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    # Text that ends at something like `#12`, which is a comment but was hardly meant as one.
    cut_at_hash: list[Key] = field(default_factory=list)

    def problem(self, at: Key, message: str, remedy: str, node: str | None = None) -> Problem:
        while at and at not in self.lines:
            at = at[:-1]
        return Problem(message, remedy, node, self.file, self.lines.get(at))

    def report(self, at: Key, message: str, remedy: str, node: str | None = None) -> None:
        self.add(self.problem(at, message, remedy, node))

    def add(self, problem: Problem) -> None:
        """Each suggestion compares names, so a file of nothing but mistakes is cut short."""
        self.problems.append(problem)
        if len(self.problems) > _MOST_PROBLEMS:
            raise Refused(*self.problems)


def read_text(path: Path) -> str:
    """The text of a UTF-8 file of at most `MAX_BYTES`, with its line ends as they are."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) <= MAX_BYTES:
            return content.decode("utf-8-sig")
        problem = Problem("The file is over 10 MB.", "Split it up.", file=str(path))
    except OSError as error:
        meant = f"{path}.yaml"
        remedy = f"Did you mean '{meant}'?" if os.path.isfile(meant) else "Check the path."  # noqa: PTH113
        problem = Problem(f"{error.strerror}.", remedy, file=str(path))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        problem = Problem("The file is not UTF-8 text.", "Save it as UTF-8.", None, str(path), line)
    raise Refused(problem)
