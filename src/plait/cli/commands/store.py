import click


@click.group()
def store() -> None:
    """Look after the store of runs, sessions and accounts."""


@store.command()
def copy() -> None:
    """Copy the SQLite store in PLAIT_HOME into the empty PostgreSQL at PLAIT_DATABASE_URL."""
    from plait.store.copying import copy_store

    counts = copy_store()
    click.echo(f"Copied {sum(counts.values()):,} rows, with {counts['runs']:,} runs.")
    click.echo("The SQLite store is as it was.")
