from typing import Any

import click

from plait.cli import flags, supplied
from plait.cli.text import show_warnings
from plait.support.errors import Problem


@click.command()
@flags.run_id
@flags.as_json
@flags.as_events
@flags.budget
@flags.allow
@supplied.option
def resume(run: str, as_json: bool, as_events: bool, tools: tuple[str, ...], **options: Any) -> int:
    """Go on with a run that crashed, failed or was stopped.

    No finished model call or tool call is repeated.
    """
    from plait.api.stored import find_run
    from plait.cli.driving import drive

    stored = find_run(run, supplied.functions(tools))
    cause = "This file has changed, but a run goes on with the flow as it was."
    remedy = f"To use the changes: plait fork {stored.id} --from NODE"
    edited = stored.beginnings()[0].sources.edited_since()
    show_warnings([Problem(cause, remedy, file=path) for path in edited])
    return drive(lambda: stored.start(**options), as_json=as_json, as_events=as_events)
