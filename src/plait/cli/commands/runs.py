import time

import click

from plait.cli import flags
from plait.cli.text import show_json


@click.group(invoke_without_command=True)
@flags.as_json
@click.option("--limit", type=click.IntRange(1, 10**9), help="How many: 20, or 1,000 with --json.")
@click.pass_context
def runs(ctx: click.Context, as_json: bool, limit: int | None) -> None:
    """List runs, newest first."""
    if ctx.invoked_subcommand:
        return
    from plait.cli.wording import brief, dim, mark, spent
    from plait.models.messages import Usage
    from plait.store.database import database
    from plait.store.runs import list_runs

    found = list_runs(database(), limit or (1000 if as_json else 20))
    if as_json:
        show_json(found)
        return
    for run in found:
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(run.started))
        usage = spent(Usage(run.input_tokens, run.output_tokens, run.cost_usd))
        what = f"{brief(run.name, 20):20}  {brief(run.message, 36):36}"
        click.echo(f"{run.run}  {mark(run.status)} {run.status:11} {when}  {what}  {dim(*usage)}")
    if not found:
        click.echo("No runs yet. Start one with `plait run FLOW`.")
