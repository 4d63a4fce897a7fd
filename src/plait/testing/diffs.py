"""Shows how two values differ, line by line."""

from difflib import unified_diff
from itertools import zip_longest
from typing import Any

from plait.support.yaml import dump

_MOST_LINES = 60
_WIDTH = 400
_LEAD = 80


def diff(before: Any, after: Any) -> str:
    """Lines of `before` start with -, and lines of `after` with +."""
    old, new = (dump(value).splitlines() if value else [] for value in (before, after))
    lines = list(unified_diff(old, new, lineterm="", n=2))[3:]
    removed, added = (next((line[1:] for line in lines if line[0] == sign), "") for sign in "-+")
    parting = next((at for at, (a, b) in enumerate(zip_longest(removed, added)) if a != b), 0)
    shown = [
        "  …" if line.startswith("@@") else f"{line[0]} {_window(line[1:], parting)}"
        for line in lines[:_MOST_LINES]
    ]
    more = [f"  … and {len(lines) - _MOST_LINES:,} more lines"] if len(lines) > _MOST_LINES else []
    return "\n".join(shown + more)


def _window(line: str, parting: int) -> str:
    """A long line is shown around the place where the two sides first part."""
    if len(line) <= _WIDTH:
        return line
    start = max(0, min(parting - _LEAD, len(line) - _WIDTH))
    end = start + _WIDTH
    return f"{'…' if start else ''}{line[start:end]}{'…' if end < len(line) else ''}"
