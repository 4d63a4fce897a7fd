from pathlib import Path
from typing import TYPE_CHECKING

import click

from plait.cli import flags
from plait.cli.text import inert, show_json
from plait.support.errors import Problem, Refused, shorten

if TYPE_CHECKING:
    from plait.store.grants import Grant


@click.group(invoke_without_command=True)
@flags.as_json
@click.pass_context
def permissions(ctx: click.Context, as_json: bool) -> None:
    """List what flows are always allowed to do, or revoke it."""
    if ctx.invoked_subcommand:
        return
    from msgspec import structs

    from plait.cli.question import extent
    from plait.cli.wording import dim
    from plait.store.database import database
    from plait.store.grants import list_grants

    grants = [(grant, _holds(grant)) for grant in list_grants(database())]
    if as_json:
        show_json(
            [
                {"id": g.id, "flow": g.flow, **structs.asdict(g.permit), "holds": holds}
                for g, holds in grants
            ]
        )
        return
    for grant, holds in grants:
        permit, lapsed = grant.permit, None if holds else "lapsed: the flow has changed"
        facts = dim(*permit.effects, inert(grant.flow), lapsed)
        click.echo(f"{grant.id}  {inert(permit.tool)}: {extent(permit.only)}  {facts}")
    if not grants:
        click.echo("No flow is always allowed anything.")


@permissions.command()
@click.argument("what", metavar="ID|FLOW")
def revoke(what: str) -> None:
    """Take back one permission, or all of a flow's."""
    from plait.store.database import database
    from plait.store.grants import list_grants, revoke_grant

    db = database()
    ids = [grant.id for grant in list_grants(db, str(Path(what).resolve()))] or [what]
    if not (count := sum(revoke_grant(db, each) for each in ids)):
        cause = f"No permission has the id or flow '{shorten(what)}'."
        raise Refused(Problem(cause, "`plait permissions` lists them."))
    click.echo(f"Revoked {count}.")


def _holds(grant: "Grant") -> bool:
    from plait.engine.permits import flow_texts
    from plait.flow.bundle import load_file

    try:
        return grant.holds_for(flow_texts(load_file(Path(grant.flow)).sources))
    except Refused:
        return False
