"""What the commands about a flow's sessions, memories and revisions share."""

import click

flow = click.argument("flow")
account = click.option(
    "--account", metavar="NAME", default="", help="Of a served flow, which FLOW then names."
)


class ListedByDefault(click.Group):
    """`plait sessions FLOW` means `plait sessions list FLOW`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0] not in (*self.commands, *ctx.help_option_names):
            args = ["list", *args]
        return super().parse_args(ctx, args)
