"""Python functions that a command is told to lend to flows."""

import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import click

from plait.support.errors import Problem, Refused, describe

option = click.option(
    "--tools",
    metavar="MODULE:NAME",
    multiple=True,
    help="A Python function that the flow names, or a list of them.",
)


def functions(names: Iterable[str]) -> list[Callable[..., Any]]:
    found: list[Callable[..., Any]] = []
    for name in names:
        sys.path.append(str(Path.cwd()))
        try:
            named = resolve_name(name)
        except Exception as error:  # Importing runs the user's module, which may raise anything.
            raise _refusal(f"'{name}' cannot be imported: {describe(error)}.") from None
        found += named if isinstance(named, list | tuple) else [named]
        if not all(map(callable, found)):
            raise _refusal(f"'{name}' is neither a function nor a list of them.")
    return found


def _refusal(cause: str) -> Refused:
    return Refused(Problem(cause, "Write it like --tools shop.tools:stock."))
