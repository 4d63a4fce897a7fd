import click

from plait.cli import flags, keeping
from plait.cli.text import inert, show_json, when


@click.group(cls=keeping.ListedByDefault)
def revisions() -> None:
    """List and revert the instructions that characters wrote for themselves."""


@revisions.command("list")
@keeping.flow
@keeping.account
@flags.as_json
def list_(flow: str, account: str, as_json: bool) -> None:
    """List them, oldest first."""
    from plait.api.state import list_revisions
    from plait.cli.wording import dim

    found = list_revisions(flow, account)
    if as_json:
        return show_json(found)
    for each in found:
        title = f"{each.node} {each.number}{' (in force)' if each.active else ''}"
        facts = dim(when(each.saved), f"run {each.run}")
        click.echo(f"{click.style(title, bold=True)}  {facts}\n{inert(each.text)}\n")
    if not found:
        keeping.say_none("revisions", flow, "An agent makes them with the `self_prompt` tool.")
    return None


@revisions.command()
@keeping.flow
@click.option("--to", type=int, metavar="NUMBER", help="0 leaves the flow's prompt alone.")
@click.option("--node", metavar="ID", help="Which character, if several have revisions.")
@keeping.account
def revert(flow: str, to: int | None, node: str | None, account: str) -> None:
    """Go back one revision, or to any other. None is deleted."""
    from plait.api.state import revert_revision

    now = revert_revision(flow, to, node, account)
    click.echo(f"{f'Revision {now.number}' if now else 'No revision'} is in force.", err=True)
