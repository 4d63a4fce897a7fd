import click

from plait.cli import flags, keeping
from plait.cli.text import inert, show_json, when


@click.group(cls=keeping.ListedByDefault)
def sessions() -> None:
    """List, read and delete a flow's conversations."""


@sessions.command("list")
@keeping.flow
@keeping.account
@flags.as_json
def list_(flow: str, account: str, as_json: bool) -> None:
    """List them, the one used last first."""
    from plait.api.state import list_sessions

    found = list_sessions(flow, account)
    if as_json:
        return show_json(found)
    for each in found:
        turns = f"{each.turns:>5,} turn{'s' if each.turns > 1 else ' '}"
        click.echo(f"{when(each.updated)}  {turns}  {inert(each.session)}")
    if not found:
        keeping.say_none("sessions", flow, "Start one with `plait chat FLOW`.")
    return None


@sessions.command()
@keeping.flow
@click.argument("session")
@click.option("--last", type=click.IntRange(1, 10**9), default=1000, help="How many turns: 1,000.")
@keeping.account
@flags.as_json
def show(flow: str, session: str, last: int, account: str, as_json: bool) -> None:
    """Print one, oldest turn first."""
    from plait.api.state import no_such_session, read_session
    from plait.cli.wording import brief, dim

    if not (turns := read_session(flow, session, account, last)):
        raise no_such_session(flow, session, account)
    if as_json:
        return show_json(turns)
    for turn in turns:
        click.echo(dim(when(turn.at), turn.node, f"run {turn.run}", *map(brief, turn.files)))
        click.secho(f"› {inert(turn.input)}", bold=True)
        for use in turn.tools:
            click.echo(dim(f"  {brief(use.tool)}({brief(use.arguments)}) → {brief(use.result)}"))
        click.echo(f"{inert(turn.answer)}\n")
    return None


@sessions.command()
@keeping.flow
@click.argument("session")
@keeping.account
def delete(flow: str, session: str, account: str) -> None:
    """Make the flow's agents forget one. Its runs and any memories stay."""
    from plait.api.state import delete_session

    delete_session(flow, session, account)
    click.echo(f"Deleted '{inert(session)}'.", err=True)
