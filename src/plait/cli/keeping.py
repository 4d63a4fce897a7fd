"""What the commands about a flow's sessions, memories and revisions share."""

from pathlib import Path

import click

from plait.cli.text import inert

flow = click.argument("flow")
account = click.option(
    "--account", metavar="NAME", default="", help="Of a served flow, which FLOW then names."
)


def say_none(flow: str, advice: str) -> None:
    """A bare name means a served flow, which is easily taken for the file of that name."""
    if Path(file := f"{flow}.yaml").is_file():
        advice = f"Nothing is kept under the name '{flow}'. For the file, write {file}."
    click.echo(inert(advice), err=True)


class ListedByDefault(click.Group):
    """`plait sessions FLOW` means `plait sessions list FLOW`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0] not in (*self.commands, *ctx.help_option_names):
            args = ["list", *args]
        return super().parse_args(ctx, args)
