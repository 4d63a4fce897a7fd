"""`plait models`"""

import sys
from typing import TYPE_CHECKING, Any

import click

from plait.cli import flags
from plait.cli.text import inert, show_json, show_problems, show_text
from plait.support.errors import Problem, shorten

if TYPE_CHECKING:
    from plait.models.library import ModelRow


@click.group(invoke_without_command=True)
@flags.as_json
@click.pass_context
def models(context: click.Context, as_json: bool) -> None:
    """List, add, star and test models, and choose the default."""
    if context.invoked_subcommand is None:
        context.invoke(list_, as_json=as_json)
    elif as_json:
        raise click.UsageError(f"Put --json after '{context.invoked_subcommand}'.")


@models.command("list")
@click.argument("provider", required=False)
@click.option("--refresh", is_flag=True, help="Ask the providers again, even if asked today.")
@flags.as_json
def list_(provider: str | None, refresh: bool, as_json: bool) -> None:
    """List your models and those of connected providers, or one PROVIDER's."""
    import asyncio

    from plait.models.library import list_models

    listing = asyncio.run(list_models(provider, refresh=refresh))
    if as_json:
        show_json(listing.models)
    else:
        _show_table([("MODEL", "$/M IN", "$/M OUT", "CONTEXT", ""), *map(_cells, listing.models)])
    problems = dict.fromkeys([*listing.notices, *(row.problem for row in listing.models)])
    show_problems([Problem(text) for text in problems if text], "warning", "yellow")


@models.command()
@flags.as_json
def providers(as_json: bool) -> None:
    """List the providers, and which are connected."""
    from plait.models.library import list_providers

    rows = list_providers()
    if as_json:
        show_json(rows)
        return
    table: list[tuple[str, ...]] = [("PROVIDER", "")]
    for row in rows:
        if row.is_connected:
            state = f"connected ({row.key_source})" if row.key_source else "connected"
        elif row.key_variable:
            state = f"set {row.key_variable}, or run `plait credentials set {row.name}`"
        else:
            state = f"run `plait models list {row.name}`"
        table.append((row.name, state))
    _show_table(table)


@models.command()
@click.argument("name")
@click.option("--base-url", required=True, help="What the API's own SDK calls its base URL.")
@click.option("--model-id", help="The server's name for it. Default: NAME.")
@click.option("--api", default="openai-chat", help="Or openai-responses, anthropic or gemini.")
@click.option("--api-key", help="Where the key is: env:VARIABLE or credential:NAME.")
@click.option("--price", nargs=2, type=float, metavar="IN OUT", help="Dollars per million tokens.")
@click.option("--context", type=int, help="Tokens that it can read.")
@click.option("--max-output", type=int, help="Tokens that it can write in one reply.")
@click.option("--tools", help="native, or triggers for a model without tool calling.")
@click.option("--replace", is_flag=True, help="Replace a model of the same name.")
def add(name: str, price: tuple[float, float] | None, replace: bool, **given: Any) -> None:
    """Add a model of your own to models.yaml."""
    from plait.models.preferences import add_model

    given["model_id"] = given["model_id"] or name
    given["price"] = price and {"input": price[0], "output": price[1]}
    add_model(name, given, replace=replace)
    click.echo(inert(f"Added '{name}'. Try it with `plait models test {name}`."), err=True)


@models.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove a model of your own."""
    from plait.models.preferences import remove_model

    remove_model(name)


@models.command()
@click.argument("name")
def star(name: str) -> None:
    """Put a model at the top of every list."""
    from plait.models.preferences import star_model

    star_model(name, True)


@models.command()
@click.argument("name")
def unstar(name: str) -> None:
    """Take a model's star away."""
    from plait.models.preferences import star_model

    star_model(name, False)


@models.command()
@click.argument("name", required=False)
def default(name: str | None) -> None:
    """Show the default model, or make NAME the default."""
    from plait.models import default_model_name
    from plait.models.preferences import set_default

    if name:
        set_default(name)
    show_text(default_model_name())


@models.command()
@click.argument("name", required=False)
@flags.as_json
def test(name: str | None, as_json: bool) -> None:
    """Make one small, real call to a model, or to the default."""
    import asyncio

    from plait.models.library import try_model

    stages: set[str] = set()

    def show_stage(label: str, done: int, total: int | None) -> None:
        if label not in stages:
            stages.add(label)
            click.echo(inert(f"{label}…"), err=True)

    trial = asyncio.run(try_model(name, show_stage))
    if as_json:
        show_json(trial)
    elif trial.ok:
        show_text(f"{trial.model} answered in {trial.seconds:.1f} s: {shorten(trial.text, 200)}")
    else:
        show_problems([Problem(trial.error or "")])
    sys.exit(0 if trial.ok else 1)


def _cells(row: "ModelRow") -> tuple[str, ...]:
    prices = (f"{row.price.input:g}", f"{row.price.output:g}") if row.price else ("?", "?")
    marks = {"default": row.is_default, "starred": row.is_starred, "cannot run": row.problem}
    notes = ", ".join(mark for mark, applies in marks.items() if applies)
    return row.name, *prices, f"{row.context:,}" if row.context else "?", notes


def _show_table(table: list[tuple[str, ...]]) -> None:
    rows = [[" ".join(inert(cell).split()) for cell in row] for row in table]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for first, *numbers, last in rows:
        cells = [first.ljust(widths[0]), *map(str.rjust, numbers, widths[1:]), last]
        click.echo("  ".join(cells).rstrip())
