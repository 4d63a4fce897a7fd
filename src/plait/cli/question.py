"""How a question for a person reads on a terminal. Nothing in it is cut, and nothing can hide."""

import sys
import unicodedata

import click

from plait.cli.text import error_console, inert
from plait.cli.wording import dim, mark
from plait.engine.data import as_text
from plait.engine.outcome import Approval
from plait.engine.permits import is_simple
from plait.store.grants import Subject

_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_MARGIN = 4
_EFFECTS = {"host": "host: no sandbox"}


def question_lines(approval: Approval) -> list[str]:
    node, tool = _one_line(approval.node), click.style(_one_line(approval.tool or ""), bold=True)
    asks = {
        "permission": f"{node} wants to use {tool}",
        "interrupted": f"{node} has begun this call to {tool} before, and it may have taken effect",
        "review": f"{node} asks you to review this",
    }
    effects = [_EFFECTS.get(effect, effect) for effect in approval.effects]
    lines = [f"{mark('waiting')} {asks[approval.kind]}  {dim(*effects, approval.id)}"]
    previewed = ("content", "old", "new") if approval.basis else ()
    for name, value in approval.arguments.items():
        if name not in previewed:
            lines += _argument(name, value)
    for line in _visible(approval.preview or "").splitlines():
        lines += _quoted(line, _DIFF_COLOURS.get(line[:1]))
    return lines


def extent(only: Subject | None) -> str:
    """Which calls a permission covers."""
    if only is None:
        return "every call"
    value = _one_line(only.value)
    if only.kind == "command":
        return f"commands that start `{value}`" if is_simple(only.value) else f"exactly `{value}`"
    if only.kind == "folder":
        return "the whole project" if value == "." else f"files under {value}"
    return f"the host {value}"


def _argument(name: str, value: object) -> list[str]:
    label, lines = _one_line(name) + ":", _visible(as_text(value)).split("\n")
    if len(lines) == 1 and len(_folded(f"{label} {lines[0]}")) == 1:
        return [f"  {dim(label)} {lines[0]}"]
    return [f"  {dim(label)}", *(row for line in lines for row in _quoted(line))]


def _quoted(line: str, colour: str | None = None) -> list[str]:
    """The bar tells an argument's lines from Plait's own. It is dotted where a line goes on."""
    return [
        f"  {dim('┊' if number else '│')} {click.style(row, fg=colour)}"
        for number, row in enumerate(_folded(line))
    ]


def _folded(line: str) -> list[str]:
    if not sys.stderr.isatty():
        return [line]
    from rich.text import Text

    console = error_console()
    return [row.plain for row in Text(line).wrap(console, max(console.width - _MARGIN, 10))]


def _one_line(text: str) -> str:
    return _visible(text).replace("\n", "\\n")


def _visible(text: str) -> str:
    text = inert(text)
    if text.isascii():
        return text
    unseen = ("Cf", "Zl", "Zp")
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) in unseen else c for c in text)
