from pathlib import Path

import click


@click.command()
@click.argument("old", type=click.Path(path_type=Path))
@click.argument("new")
def mv(old: Path, new: str) -> None:
    """Rename a flow with its sessions, memories, limits, runs and permissions.

    If you have moved the file already, this brings them after it.
    """
    from plait.api.moving import left_dangling, move_flow
    from plait.cli.text import inert, show_warnings
    from plait.flow.bundle import load_file
    from plait.support.errors import Refused

    target = move_flow(old, new)
    click.echo(inert(f"Moved {old} to {target}."), err=True)
    show_warnings(left_dangling(old))
    if target.resolve().parent != old.resolve().parent:  # Its paths to other flows are relative.
        try:
            problems = load_file(target).errors
        except Refused as refusal:
            problems = refusal.problems
        show_warnings(problems)
