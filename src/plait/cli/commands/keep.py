from pathlib import Path

import click

from plait.cli import flags, supplied
from plait.cli.text import inert


@click.command()
@flags.run_id
@click.argument("file", type=click.Path(path_type=Path, dir_okay=False))
@click.option("--force", is_flag=True, help="Replace the test that is there.")
@supplied.option
def keep(run: str, file: Path, force: bool, tools: tuple[str, ...]) -> None:
    """Keep a run as a test, which `plait test` plays offline."""
    from plait.testing import keep as keeping
    from plait.testing.offline import Flows, play

    functions = supplied.functions(tools)
    for written in keeping.keep(run, file, functions, overwrite=force):
        click.echo(inert(f"Wrote {written}"))
    if play(file, Flows(functions)).faults:
        click.echo(inert(f"The flow has changed since the run, so `plait test {file}` fails now."))
