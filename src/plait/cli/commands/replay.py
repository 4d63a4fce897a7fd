import click

from plait.cli import flags, supplied


@click.command()
@flags.run_id
@flags.as_json
@flags.as_events
@supplied.option
def replay(run: str, as_json: bool, as_events: bool, tools: tuple[str, ...]) -> int:
    """Play a run again, with no model call and no side effect."""
    from plait.api.stored import find_run
    from plait.cli.driving import drive

    stored = find_run(run, supplied.functions(tools))
    return drive(stored.start_replay, as_json=as_json, as_events=as_events)
