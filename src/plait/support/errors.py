"""Errors that are meant for people: each names a cause and a remedy."""

from collections.abc import Iterable
from difflib import get_close_matches

from msgspec import Struct

_MOST_NAMES_LISTED = 12
_MOST_NAMES_COMPARED = 200


class Problem(Struct, frozen=True, omit_defaults=True):
    """Something wrong with a flow or a setting, found before anything ran."""

    message: str
    remedy: str = ""
    node: str | None = None
    file: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        located = ": ".join(part for part in (place, self.node, self.message) if part)
        return f"{located} {self.remedy}".rstrip()


class PlaitError(Exception):
    """An expected failure. Its text is shown as it is, with no traceback."""


class Refused(PlaitError):
    """A check failed, so nothing ran."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__("\n".join(map(str, problems)))
        self.problems = list(problems)


def describe(error: BaseException) -> str:
    """One line for any exception. Only unexpected ones show their class."""
    return str(error) if isinstance(error, PlaitError) else f"{type(error).__name__}: {error}"


def suggest(name: str, known: Iterable[str]) -> str:
    """The remedy for a name that does not exist: the nearest one, or else the choices."""
    names = list(known)
    if len(names) > _MOST_NAMES_COMPARED:
        names = [each for each in names if each[:2] == name[:2]][:_MOST_NAMES_COMPARED]
    typed = name[:100].lower()
    # A faint likeness misleads, as of `edges` to `nodes`, unless one name is part of the other.
    related = [each for each in names if each.lower() in typed or typed in each.lower()]
    if nearest := get_close_matches(typed, names, 1, 0.7) or get_close_matches(typed, related, 1):
        return f"Did you mean '{nearest[0]}'?"
    if not names:
        return "Remove it, or define it first."
    more = ", …" if len(names) > _MOST_NAMES_LISTED else "."
    return f"Choose from: {', '.join(names[:_MOST_NAMES_LISTED])}{more}"


def shorten(text: str, length: int = 60) -> str:
    """`text` on one line of at most `length` characters."""
    line = " ".join(text[: length * 4].split())
    return line if len(line) <= length and len(text) <= length * 4 else f"{line[: length - 1]}…"
