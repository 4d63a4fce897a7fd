from pathlib import Path
from typing import Any

import click

from plait.cli import flags, supplied

_FILE = click.Path(path_type=Path, dir_okay=False)
_FOR_CASES = ("flow", "judge", "concurrency")
_FOR_REAL_RUNS = ("models", "project", "allow", "budget")


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path, exists=True))
@click.option("--update", is_flag=True, help="Run each test's flow for real, and record it again.")
@click.option("--live", is_flag=True, help="Run cases from YAML, JSON Lines or CSV on real models.")
@click.option("--junit", type=_FILE, metavar="FILE", help="Also write JUnit XML.")
@flags.as_json
@supplied.option
@click.option("--flow", type=_FILE, metavar="FILE", help="The flow that the cases run.")
@click.option("--model", "models", metavar="NAME", multiple=True, help="Repeat it to compare.")
@click.option("--judge", metavar="NAME", help="The model that judges rubrics.")
@click.option("--concurrency", type=click.IntRange(1, 1000), help="Cases at once: 8.")
@flags.project
@flags.allow
@click.option("--budget", type=float, metavar="USD", help="The most that all runs may cost.")
def test(paths: tuple[Path, ...], update: bool, live: bool, **more: Any) -> int:
    """Play kept tests offline. PATHS are files or folders; the default is this folder.

    Exit codes: 0 all pass, 1 some fail, 2 a file or the command line is at fault.
    """
    from plait.cli import testing
    from plait.cli.scores import Scoreboard
    from plait.testing.offline import Flows

    ctx = click.get_current_context()
    if live and update:
        ctx.fail("Choose one of --live and --update.")
    if update and (len(more["models"]) > 1 or more["as_json"]):
        ctx.fail("--update takes one --model at most, and no --json.")
    for name in (name for name, value in more.items() if value not in (None, ())):
        if name in _FOR_CASES and not live:
            ctx.fail(f"--{name} needs --live.")
        if name in _FOR_REAL_RUNS and not (live or update):
            ctx.fail(f"--{name.removesuffix('s')} needs --live or --update.")
    files = testing.find(paths or (Path(),), live=live)
    flows = Flows(supplied.functions(more["tools"]))
    board = Scoreboard(more["junit"], as_json=more["as_json"])
    options: Any = {name: more[name] for name in ("project", "allow", "budget")}
    if live:
        choices = {name: more[name] for name in ("flow", "models", "judge", "concurrency")}
        return testing.evaluate(files, flows, board, options, **choices)
    if update:
        model = next(iter(more["models"]), None)
        return testing.update(files, flows, board, options | {"model": model})
    return testing.play_all(files, flows, board)
