"""The last lines of a run on a terminal: how it ended, and what to do next."""

from contextlib import suppress

import click

from plait.cli.question import question_lines
from plait.cli.text import inert
from plait.cli.wording import coloured, dim, duration, spent
from plait.engine.journal import History
from plait.engine.result import Result
from plait.engine.retrying import innermost_failure, may_pass
from plait.store.database import StoreError, database

_REMEDIES = {
    "max_steps": "An agent ran out of tool rounds. Raise its max_steps.",
    "token_budget": "An agent ran out of tokens. Raise its token_budget.",
    "max_tokens": "A reply was cut off. Raise the agent's max_tokens.",
    "max_passes": "A loop's critic never approved. Raise its max_passes.",
    "budget": "The money ran out. To go on: plait resume {run} --budget USD",
    "credits": "The account's credits ran out.",
}


def show_verdict(result: Result, seconds: float | None, *, err: bool = True) -> None:
    time = None if seconds is None else duration(seconds)
    facts = dim(result.reason, time, *spent(result.usage), f"run {result.run}")
    for approval in result.approvals if result.status == "waiting" else ():
        click.echo("\n".join([*question_lines(approval), ""]), err=err)
    click.echo(f"{coloured(result.status)}  {facts}", err=err)
    for line in _advice(result):
        click.echo(inert(line), err=err)


def _advice(result: Result) -> list[str]:
    run = result.run
    if result.status == "limit" and result.reason:
        return [_REMEDIES[result.reason].format(run=run)]
    if result.status == "waiting":
        return [f"To answer: plait approve {run} [ID], or plait deny {run} [ID]"]
    if result.status in ("failed", "stopped", "interrupted"):
        return [*filter(None, [result.error]), *_ways_on(result)]
    return []


def _ways_on(result: Result) -> list[str]:
    resume, node = f"plait resume {result.run}", (result.error or "").partition(": ")[0]
    with suppress(StoreError):
        if node in result.nodes:  # Else it was stopped, or the store is at fault.
            history = History.read(database(), result.run or "")
            fork = f"plait fork {result.run} --from {innermost_failure(history, node)}"
            if may_pass(history, node):
                return [f"To try again: {resume}", f"Or, after a change to the flow: {fork}"]
            return [f"Run it with another message, or change the flow and go on with: {fork}"]
    return [f"To go on: {resume}"]
