"""Changes to models.yaml, for `plait models` and the studio. Its comments and layout are kept."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from msgspec.structs import replace as replaced

from plait.models.names import find_model
from plait.models.settings import Settings, parse_settings, settings_path
from plait.support.editing import editing
from plait.support.errors import Problem, Refused, shorten, suggest
from plait.support.yaml import dump
from plait.support.yaml.edit import rewrite

_NAME = re.compile(r"\w[\w.:-]{0,63}")


def add_model(name: str, entry: dict[str, Any], *, replace: bool = False) -> None:
    """`entry` holds the settings of a `ModelEntry`. Those that are None are left out."""
    entry = {key: value for key, value in entry.items() if value is not None}
    problems = parse_settings(dump({"models": {"model": entry}})).problems
    if not _NAME.fullmatch(name) or name == "local":
        remedy = "Use up to 64 letters, digits, dots, colons and dashes, other than 'local'."
        problems.append(Problem(f"A model cannot be named '{shorten(name)}'.", remedy))
    if problems:
        raise Refused(*(replaced(problem, line=None) for problem in problems))
    with _editing() as (settings, data):
        if name in settings.models and not replace:
            remedy = "Choose another name, or replace it with --replace."
            raise Refused(Problem(f"There is already a model '{name}'.", remedy))
        data["models"] = {**(data.get("models") or {}), name: entry}


def remove_model(name: str) -> None:
    """Its star goes too, and it stops being the default."""
    with _editing() as (settings, data):
        if name not in settings.models:
            message = f"You have no model of your own called '{shorten(name)}'."
            remedy = suggest(name, settings.models) if settings.models else "None have been added."
            raise Refused(Problem(message, remedy))
        del data["models"][name]
        if name in settings.starred:
            data["starred"] = [each for each in settings.starred if each != name]
        if settings.default == name:
            del data["default"]


def star_model(name: str, is_starred: bool) -> None:
    with _editing() as (settings, data):
        if name not in settings.starred:
            _check_known(settings, name)
            if is_starred:
                data["starred"] = [*settings.starred, name]
        elif not is_starred:
            data["starred"] = [each for each in settings.starred if each != name]


def set_default(name: str) -> None:
    with _editing() as (settings, data):
        _check_known(settings, name)
        data["default"] = name


def _check_known(settings: Settings, name: str) -> None:
    # A sound entry may be chosen before its key is set.
    if settings.models.get(name) is None:
        find_model(settings, name)


@contextmanager
def _editing() -> Iterator[tuple[Settings, dict[str, Any]]]:
    """The file as it is, and its data to change."""
    path = settings_path()
    with editing(path) as draft:
        settings = parse_settings(draft.text, str(path))
        data = settings.document.data or {}
        yield settings, data
        draft.text = rewrite(draft.text, data, str(path))
