"""Writes to the terminal. Text from flows, models and tools cannot control it."""

import re
import sys
import time
from functools import cache
from typing import TYPE_CHECKING, Any

import click
import msgspec

from plait.support.errors import Problem, Refused
from plait.support.secrets import redact

if TYPE_CHECKING:
    from rich.console import Console

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_MOST_PROBLEMS = 100


def inert(text: str) -> str:
    """`text` with its escape sequences and direction overrides made visible and harmless."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


@cache
def error_console() -> "Console":
    from rich.console import Console

    return Console(stderr=True, highlight=False)


def when(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))


def show_text(text: str) -> None:
    """A result: exact in a pipe, inert on a terminal."""
    click.echo(inert(text) if sys.stdout.isatty() else text, color=True)


def show_row(row: str) -> None:
    """A line of a listing, cut to the width of a terminal."""
    if sys.stdout.isatty():
        from rich.console import Console
        from rich.text import Text

        Console().print(Text.from_ansi(row), no_wrap=True, overflow="ellipsis")
    else:
        click.echo(row)


def show_json(value: Any) -> None:
    click.echo(msgspec.json.encode(value))


def show_problems(problems: list[Problem], label: str = "error", colour: str = "red") -> None:
    for problem in problems[:_MOST_PROBLEMS]:
        cause = inert(str(msgspec.structs.replace(problem, remedy="")))
        click.echo(f"{click.style(label, fg=colour, bold=True)}: {cause}", err=True)
        if problem.remedy:
            click.secho(f"  {inert(problem.remedy)}", dim=True, err=True)
    if len(problems) > _MOST_PROBLEMS:
        click.echo(f"… and {len(problems) - _MOST_PROBLEMS} more.", err=True)


def show_warnings(warnings: list[Problem]) -> None:
    show_problems(warnings, "warning", "yellow")


def show_error(error: Exception) -> None:
    problems = error.problems if isinstance(error, Refused) else [Problem(redact(str(error)))]
    if isinstance(error, OSError) and error.filename:
        remedy = "Check the path, its permissions and the disk's free space."
        problems = [Problem(f"{error.strerror}.", remedy, file=str(error.filename))]
    show_problems(problems)
