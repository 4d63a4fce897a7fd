from typing import Any

import click

from plait.cli import flags, supplied
from plait.cli.text import inert


@click.command()
@flags.run_id
@click.option("--from", "node", required=True, metavar="NODE", help="Where to run again from.")
@flags.as_json
@flags.as_events
@flags.budget
@flags.allow
@supplied.option
def fork(
    run: str, node: str, as_json: bool, as_events: bool, tools: tuple[str, ...], **options: Any
) -> int:
    """Start a new run that reuses all before NODE.

    It uses the flow file as it is now, with the first run's message, project and permissions.
    """
    from plait.api.stored import find_run
    from plait.cli.driving import drive

    plan = find_run(run, supplied.functions(tools)).plan_fork(node)
    for name in plan.changed:
        click.echo(inert(f"'{name}' has changed too, so it runs again."), err=True)
    return drive(lambda: plan.start(**options), as_json=as_json, as_events=as_events)
