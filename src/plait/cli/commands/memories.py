import click

from plait.cli import flags, keeping
from plait.cli.text import inert, show_json, when


@click.group(cls=keeping.ListedByDefault)
def memories() -> None:
    """Show, edit and delete what a flow's characters remember."""


@memories.command("list")
@keeping.flow
@keeping.account
@flags.as_json
def list_(flow: str, account: str, as_json: bool) -> None:
    """Show them, newest first."""
    from plait.api.state import list_memories
    from plait.cli.wording import dim

    found = list_memories(flow, account)
    if as_json:
        return show_json(found)
    for each in found:
        facts = dim(each.node, f"importance {each.importance}", when(each.saved))
        click.echo(f"{each.id}  {inert(' '.join(each.text.split()))}  {facts}")
    if not found:
        keeping.say_none("memories", flow, "An agent saves them with the `memory` tool.")
    return None


@memories.command()
@keeping.flow
@click.argument("memory", metavar="ID")
@click.argument("text", required=False)
@click.option("--importance", type=int, help="From 1 to 5.")
@keeping.account
def edit(flow: str, memory: str, text: str | None, importance: int | None, account: str) -> None:
    """Replace one's text, or change its importance."""
    from plait.api.state import edit_memory

    if text is None and importance is None:
        raise click.UsageError("Give the new TEXT, or --importance.")
    click.echo(f"Changed {edit_memory(flow, memory, text, importance, account).id}.", err=True)


@memories.command()
@keeping.flow
@click.argument("memory", metavar="ID")
@keeping.account
def delete(flow: str, memory: str, account: str) -> None:
    """Make a character forget one."""
    from plait.api.state import delete_memory

    click.echo(f"Deleted: {inert(delete_memory(flow, memory, account).text)}", err=True)
