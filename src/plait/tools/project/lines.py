"""Finds and compares lines, without splitting more of a long text than is needed."""

import difflib
import re
from bisect import bisect_left

_CONTEXT_LINES = 3
_MOST_LINES_COMPARED = 1_000  # Comparing takes quadratic time.


def count_lines(text: str) -> int:
    return text.count("\n") + (bool(text) and not text.endswith("\n"))


def line_start(text: str, skipped: int) -> int:
    """Where the line after the first `skipped` begins; the end, if there is none."""
    if skipped > text.count("\n"):
        return len(text)
    return text.replace("\n", " ", skipped - 1).find("\n") + 1 if skipped else 0


def hunks(old: str, new: str) -> list[str]:
    """The lines of a unified diff, after its header."""
    skipped = max(old.count("\n", 0, _shared_length(old, new)) - _CONTEXT_LINES, 0)
    start = line_start(old, skipped)
    lines = _compare(*_without_shared_end(old[start:], new[start:]))
    return [
        re.sub(r"(?<=[-+])\d+", lambda number: str(int(number[0]) + skipped), line).rstrip()
        if line.startswith("@@")
        else line.removesuffix("\n")
        for line in lines
    ]


def _compare(old: str, new: str) -> list[str]:
    removed, added = _split(old[: line_start(old, _MOST_LINES_COMPARED)]), _split(new)
    unseen = count_lines(old) - len(removed)
    if not unseen and len(added) <= _MOST_LINES_COMPARED:
        return list(difflib.unified_diff(removed, added, n=_CONTEXT_LINES))[2:]
    return [
        f"@@ -1,{len(removed) + unseen} +1,{len(added)} @@",
        *(f"-{line}" for line in removed),
        *([f"({unseen:,} more lines are replaced)"] if unseen else []),
        *(f"+{line}" for line in added),
    ]


def _without_shared_end(old: str, new: str) -> tuple[str, str]:
    """Twice the context is kept, as the lines before a change may be part of that end too."""
    end = old[len(old) - _shared_length(old[::-1], new[::-1]) :]
    spare = len(end) - line_start(end, 2 * _CONTEXT_LINES + 1)
    return old[: len(old) - spare], new[: len(new) - spare]


def _shared_length(a: str, b: str) -> int:
    """Of the start that both have."""
    lengths = range(1, min(len(a), len(b)) + 1)
    return bisect_left(lengths, True, key=lambda length: not b.startswith(a[:length]))


def _split(text: str) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", text)
