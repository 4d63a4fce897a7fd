"""`plait credentials`"""

import click

from plait.cli import flags
from plait.cli.secret import read_secret_input
from plait.cli.text import show_json, show_text
from plait.support.credentials import list_credentials, remove_credential, save_credential


@click.group(invoke_without_command=True)
@click.pass_context
def credentials(context: click.Context) -> None:
    """Save API keys and other secrets."""
    if context.invoked_subcommand is None:
        context.invoke(list_)


@credentials.command("set", context_settings={"allow_extra_args": True})
@click.argument("name")
@click.option("--host", help="The one host that the http tool may send it to.")
@click.option("--header", help="The header that carries it there. Default: Authorization.")
@click.pass_context
def set_(context: click.Context, name: str, host: str | None, header: str | None) -> None:
    """Save a secret, read from a prompt or from standard input.

    One saved under a provider's name, such as openai, is that provider's key.
    """
    secret = read_secret_input(context, "Secret")
    saved = save_credential(name, secret, host=host, header=header)
    place = "the system's keyring" if saved.in_keyring else "a file that only you can read"
    click.echo(f"Saved '{name}' in {place}.", err=True)


@credentials.command("list")
@flags.as_json
def list_(as_json: bool) -> None:
    """List the names of saved secrets."""
    saved = list_credentials()
    if as_json:
        show_json(saved)
        return
    for each in saved:
        show_text(f"{each.name}  ({each.header} for {each.host})" if each.host else each.name)
    if not saved:
        click.echo("None are saved. Save one with `plait credentials set NAME`.", err=True)


@credentials.command()
@click.argument("name")
def remove(name: str) -> None:
    """Delete a saved secret."""
    remove_credential(name)
    click.echo(f"Removed '{name}'.", err=True)
