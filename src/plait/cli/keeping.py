"""What the commands about a flow's sessions, memories and revisions share."""

import shlex
from typing import TYPE_CHECKING

import click

from plait.cli.text import inert

if TYPE_CHECKING:
    from plait.api.state import Kind

_MOST_SHOWN = 10

flow = click.argument("flow")
account = click.option(
    "--account", metavar="NAME", default="", help="Of a served flow, which FLOW then names."
)


def say_none(kind: "Kind", flow: str, advice: str) -> None:
    """A file, its served name and each account keep their own, and are easily mixed up."""
    from plait.api.state import holders

    commands = [
        f"  {shlex.join(['plait', kind, name, *(('--account', owner) if owner else ())])}"
        for name, owner in holders(kind, flow, _MOST_SHOWN)
    ]
    elsewhere = [f"No {kind} here, but there are some under:", *commands]
    for line in elsewhere if commands else [f"No {kind} yet. {advice}"]:
        click.echo(inert(line), err=True)


class ListedByDefault(click.Group):
    """`plait sessions FLOW` means `plait sessions list FLOW`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0] not in (*self.commands, *ctx.help_option_names):
            args = ["list", *args]
        return super().parse_args(ctx, args)
