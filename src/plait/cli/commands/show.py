import click

from plait.cli import flags
from plait.cli.text import inert, show_json


@click.command()
@flags.run_id
@flags.as_json
@flags.as_events
def show(run: str, as_json: bool, as_events: bool) -> None:
    """Show a run: its steps with timings, tokens and cost, and its result."""
    from plait.api.stored import find_run
    from plait.cli.tree import draw_tree
    from plait.cli.verdict import show_verdict
    from plait.cli.wording import brief

    stored = find_run(run)
    if as_events:
        for event in stored.events():
            show_json(event)
    elif as_json:
        show_json(stored.result())
    else:
        summary, result = stored.summary(), stored.result()
        click.echo(f"{click.style(brief(summary.name), bold=True)}  {brief(summary.message, 200)}")
        click.echo("\n".join(draw_tree(stored.events())))
        click.echo(f"\n{inert(result.text)}\n" if result.text else "")
        show_verdict(result, summary.ended and summary.ended - summary.started, err=False)
