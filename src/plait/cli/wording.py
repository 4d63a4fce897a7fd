"""How figures and outcomes read on a terminal."""

from typing import Any

import click

from plait.cli.text import inert
from plait.engine.data import as_text
from plait.engine.events import LegEnd, LegRetry, NodeEnd, ToolEnd
from plait.models.messages import Usage
from plait.support.errors import shorten
from plait.support.money import money

DENIED = click.style("denied", fg="red")
_MARKS = {
    "done": ("✓", "green"),
    "failed": ("✗", "red"),
    "limit": ("▲", "yellow"),
    "waiting": ("?", "yellow"),
    "stopped": ("■", "bright_black"),
    "skipped": ("–", "bright_black"),
    "running": ("▸", "cyan"),
    "interrupted": ("✗", "red"),
}


def mark(status: str) -> str:
    symbol, colour = _MARKS[status]
    return click.style(symbol, fg=colour)


def coloured(status: str) -> str:
    return click.style(status, fg=_MARKS[status][1], bold=True)


def brief(text: str, length: int = 70) -> str:
    return inert(shorten(text, length))


def dim(*facts: str | None) -> str:
    return click.style(" · ".join(filter(None, facts)), dim=True)


def duration(seconds: float) -> str:
    if seconds < 0.95:
        return f"{seconds * 1000:.0f} ms"
    return f"{seconds:.1f} s" if seconds < 120 else f"{seconds / 60:.0f} min"


def spent(usage: Usage | None) -> tuple[str | None, ...]:
    if not usage or not (tokens := usage.input_tokens + usage.output_tokens):
        return ()
    return f"{tokens:,} tokens", money(usage.cost_usd) if usage.cost_usd else None


def call_text(tool: str, arguments: dict[str, Any]) -> str:
    if len(arguments) == 1:
        shown = as_text(next(iter(arguments.values())))
    else:
        shown = ", ".join(f"{name}={as_text(value)}" for name, value in arguments.items())
    return f"{brief(tool)}({brief(shown)})"


def node_line(label: str, end: NodeEnd, *, with_error: bool = True) -> str:
    status = None if end.status == "done" else end.status
    time = None if end.status == "skipped" else duration(end.seconds)
    line = f"{mark(end.status)} {label}  {dim(status, end.reason, time, *spent(end.usage))}"
    if end.error and with_error:
        return f"{line}  {click.style(brief(end.error, 160), fg='red')}"
    return line


def tool_line(end: ToolEnd) -> str:
    outcome = brief(end.result or "")
    if end.error is not None:
        outcome = click.style(brief(end.error, 120), fg="red")
    call = click.style(call_text(end.tool, end.arguments), fg="cyan")
    return f"{call} → {outcome}  {dim('reused' if end.reused else duration(end.seconds))}"


def leg_line(end: LegEnd) -> str:
    facts = ("reused",) if end.reused else (duration(end.seconds), *spent(end.usage))
    return f"leg {end.leg}  {dim(brief(end.model), *facts)}"


def retry_line(retry: LegRetry) -> str:
    when = f" in {duration(retry.wait)}" if retry.wait else ""
    again = click.style(f"trying {brief(retry.model)} again{when}", fg="yellow")
    return f"{again}  {dim(brief(retry.error, 160))}"
