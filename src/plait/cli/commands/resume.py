from typing import Any

import click

from plait.cli import flags


@click.command()
@flags.run_id
@flags.as_json
@flags.as_events
@flags.budget
@flags.allow
def resume(run: str, as_json: bool, as_events: bool, **options: Any) -> int:
    """Go on with a run that crashed, failed or was stopped.

    No finished model call or tool call is repeated.
    """
    from plait.api.stored import find_run
    from plait.cli.driving import drive

    stored = find_run(run)
    return drive(lambda: stored.start(**options), as_json=as_json, as_events=as_events)
