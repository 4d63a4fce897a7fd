from typing import Any

import click

from plait.cli import flags, supplied


@click.command()
@flags.run_id
@click.argument("question", metavar="[ID]", required=False)
@click.option("--text", "--reason", help="Why. The model is told.")
@flags.as_json
@flags.as_events
@flags.budget
@flags.allow
@supplied.option
def deny(text: str | None, **options: Any) -> int:
    """Deny what a run waits for, and go on with it.

    With no ID, all the questions that wait are denied.
    """
    from plait.cli.answering import answer
    from plait.engine.outcome import Decision

    return answer(decision=Decision(False, text), **options)
