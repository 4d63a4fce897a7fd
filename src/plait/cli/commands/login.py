import click

from plait.cli.secret import read_secret_input
from plait.cli.text import inert


@click.command(context_settings={"allow_extra_args": True})
@click.argument("url")
@click.pass_context
def login(context: click.Context, url: str) -> None:
    """Sign in to a Plait server, to use the models that it lends.

    The key is read from a prompt or from standard input.
    """
    import asyncio

    from plait.models.relay import relay_at, sign_in

    relay = relay_at(url)
    offers = asyncio.run(sign_in(relay, read_secret_input(context, "Key")))
    names = ", ".join(f"relay/{name}" for name in offers)
    lends = f"It lends {names}." if offers else "It lends you no model: ask for credits."
    click.echo(inert(f"Signed in to {relay.base_url.removesuffix('/v1')}. {lends}"), err=True)
