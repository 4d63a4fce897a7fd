from typing import Any

import click

from plait.cli import flags, supplied


@click.command()
@flags.run_id
@click.argument("question", metavar="[ID]", required=False)
@click.option("--text", help="For a review: approve this text in place of the one shown.")
@click.option("--for-run", is_flag=True, help="Also allow this tool for the rest of the run.")
@click.option("--always", is_flag=True, help="Also allow this tool until the flow is changed.")
@click.option("--only", metavar="WHAT", help="Narrow those two to a command, folder or host.")
@flags.as_json
@flags.as_events
@flags.budget
@flags.allow
@supplied.option
def approve(text: str | None, for_run: bool, always: bool, only: str | None, **options: Any) -> int:
    """Approve what a run waits for, and go on with it.

    With no ID, all the questions that wait are approved.
    """
    from plait.cli.answering import answer
    from plait.engine.outcome import Decision

    if for_run and always:
        raise click.UsageError("Choose one of --for-run and --always.")
    decision = Decision(True, text, "always" if always else "run" if for_run else "call", only)
    return answer(decision=decision, **options)
