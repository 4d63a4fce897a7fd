import re
import time

import click

from plait.cli import flags
from plait.cli.text import show_json, show_row, when

_SECONDS = {"h": 3600, "d": 86_400, "w": 7 * 86_400}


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
    columns = [
        _aligned([run.status for run in found]),
        _aligned([brief(run.name, 20) for run in found]),
        _aligned([brief(run.message, 36) for run in found]),
    ]
    for run, status, name, message in zip(found, *columns, strict=True):
        usage = dim(*spent(Usage(run.input_tokens, run.output_tokens, run.cost_usd)))
        cells = (run.run, f"{mark(run.status)} {status}", when(run.started), name, message, usage)
        show_row("  ".join(cells))
    if not found:
        click.echo("No runs yet. Start one with `plait run FLOW`.")


def _aligned(cells: list[str]) -> list[str]:
    width = max(map(len, cells), default=0)
    return [cell.ljust(width) for cell in cells]


def _seconds(ctx: click.Context, option: click.Parameter, age: str) -> float:
    found = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) *(h|hours?|d|days?|w|weeks?|)", age.strip().lower())
    if not found:
        raise click.BadParameter("Write it like 12h, 30d or 8w. A bare number is days.")
    return float(found[1]) * _SECONDS[found[2][:1] or "d"]


@runs.command()
@click.option(
    "--older-than", "age", default="30d", callback=_seconds, help="Such as 12h or 8w; 30d."
)
@click.option("--unfinished", is_flag=True, help="Delete waiting and interrupted runs too.")
@click.option("--dry-run", is_flag=True, help="Only say what would be deleted.")
@flags.as_json
def prune(age: float, unfinished: bool, dry_run: bool, as_json: bool) -> None:
    """Delete old runs and give their space back. Sessions and memories stay."""
    from plait.store import prune as pruning
    from plait.store.database import database
    from plait.tools.knowledge.sweeping import sweep_indexes

    before = time.time() - age
    pruned = pruning.prune(database(), before, unfinished=unfinished, dry=dry_run)
    sizes = sweep_indexes(before, dry=dry_run)
    pruned.indexes = len(sizes)
    pruned.freed_bytes += 0 if dry_run else sum(sizes)
    if as_json:
        show_json(pruned)
        return
    count = f"{pruned.runs:,} run{'' if pruned.runs == 1 else 's'}"
    if sizes:
        count += f" and {len(sizes):,} knowledge {'index' if len(sizes) == 1 else 'indexes'}"
    freed = f"{pruned.freed_bytes / 1e6:,.1f} MB"
    click.echo(f"It would delete {count}." if dry_run else f"Deleted {count}, and freed {freed}.")
    if pruned.spared:
        hint = "" if unfinished else " --unfinished deletes all but those that are running."
        click.echo(f"Kept {pruned.spared:,} that did not finish.{hint}")
