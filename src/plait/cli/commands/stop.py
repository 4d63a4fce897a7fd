import click

from plait.cli import flags


@click.command()
@flags.run_id
def stop(run: str) -> None:
    """Stop a run that another process is driving."""
    from plait.api.stored import find_run

    stored = find_run(run)
    click.echo(f"Run {stored.id} ended {stored.stop().status}.")
