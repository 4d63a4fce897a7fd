"""`plait accounts`"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from msgspec import structs

from plait.cli import flags
from plait.cli.text import inert, show_json
from plait.store import accounts as store
from plait.store import ledger, links, shelves
from plait.store.database import database
from plait.support.errors import Problem, Refused, shorten, suggest
from plait.support.money import money

_COUNT = click.IntRange(0, 10**9)


def _settings(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--max-request-bytes", type=_COUNT, metavar="N", help="Default: 4000000."),
        click.option("--rate", type=_COUNT, metavar="N", help="Requests a minute; 0, no limit."),
        click.option("--max-runs", type=_COUNT, metavar="N", help="Runs at once. Default: 100."),
        click.option(
            "--approver/--no-approver", default=None, help="May answer the approvals of any run."
        ),
    ):
        command = option(command)
    return command


@click.group(invoke_without_command=True)
@flags.as_json
@click.pass_context
def accounts(context: click.Context, as_json: bool) -> None:
    """Manage who may call `plait serve`: keys, limits and credits."""
    if context.invoked_subcommand is None:
        context.invoke(list_, as_json=as_json)


@accounts.command()
@click.argument("name")
@click.option("--credits", "usd", metavar="USD", help="Meter the account, and give it this much.")
@_settings
def add(name: str, usd: str | None, **settings: Any) -> None:
    """Add an account, and print its key."""
    if usd is not None:
        ledger.read_amount(usd)
    db = database()
    store.add_account(db, _changed(store.Account(name), settings))
    if usd is not None:  # Before there is a key, so that the account is never unmetered.
        ledger.top_up(db, name, usd)
    _print_new_key(name)


@accounts.command("set")
@click.argument("name")
@_settings
def set_(name: str, **settings: Any) -> None:
    """Change an account's limits, or whether it approves."""
    db = database()
    store.update_account(db, _changed(store.find_account(db, name), settings))
    click.echo(_describe(_facts(store.find_account(db, name))))


@accounts.command()
@click.argument("name")
def key(name: str) -> None:
    """Print one more key for an account."""
    _print_new_key(store.find_account(database(), name).name)


@accounts.command()
@click.argument("name")
@click.argument("flow")
@click.option(
    "--rate",
    type=click.IntRange(1, 10_000),
    default=links.USUAL_RATE,
    show_default=True,
    help="Messages a minute, from all visitors together.",
)
def link(name: str, flow: str, rate: int) -> None:
    """Print the path of a page where anyone can chat with FLOW, at this account's cost.

    FLOW is the name of a served flow, or the file of one that will be served.
    """
    db = database()
    click.echo(links.add_link(db, store.find_account(db, name).name, _served_as(flow), rate)[1])
    click.echo("Put the server's address before it. Only its hash is stored.", err=True)


@accounts.command()
@click.argument("name")
@click.argument("secret_id", metavar="[ID]", required=False)
def revoke(name: str, secret_id: str | None) -> None:
    """Revoke one of an account's keys or chat links, or with no ID all of them."""
    db = database()
    store.find_account(db, name)
    revokers: dict[str, Callable[..., None]] = {
        **{each.id: store.revoke_key for each in store.list_keys(db, name)},
        **{each.id: links.revoke_link for each in links.list_links(db, name)},
    }
    if secret_id is not None and secret_id not in revokers:
        cause = f"'{name}' has no key or link with the id '{shorten(secret_id, 16)}'."
        raise Refused(Problem(cause, "`plait accounts` lists their ids."))
    chosen = list(revokers) if secret_id is None else [secret_id]
    for each in chosen:
        revokers[each](db, each)
    click.echo(f"Revoked {len(chosen)}.")


@accounts.command("top-up", context_settings={"ignore_unknown_options": True})
@click.argument("name")
@click.argument("usd")
def top_up(name: str, usd: str) -> None:
    """Add credits to an account. From then on it is metered."""
    db = database()
    balance = ledger.top_up(db, store.find_account(db, name).name, usd)
    click.echo(f"{name} has {money(ledger.dollars(balance.left))}.")


@accounts.command("list")
@flags.as_json
def list_(as_json: bool) -> None:
    """List the accounts, with their balances and usage."""
    everything = [_facts(account) for account in store.list_accounts(database())]
    if as_json:
        show_json(everything)
        return
    for facts in everything:
        click.echo(_describe(facts))
    if not everything:
        click.echo("There are no accounts. Add one with `plait accounts add NAME`.", err=True)


def _changed(account: store.Account, settings: dict[str, Any]) -> store.Account:
    return structs.replace(account, **{k: v for k, v in settings.items() if v is not None})


def _served_as(flow: str) -> str:
    from plait.flow.bundle import SUFFIXES

    names, path = shelves.served_flows(database()), Path(flow)
    if flow in names:
        return flow
    if path.suffix.lower() in SUFFIXES and (path.stem in names or path.is_file()):
        return path.stem
    remedy = f"{suggest(flow, names) if names else ''} If it is not served yet, give its file."
    raise Refused(Problem(f"No flow '{shorten(flow)}' is served.", remedy.lstrip()))


def _print_new_key(name: str) -> None:
    click.echo(store.add_key(database(), name))
    click.echo(f"That is the key of '{name}'. Keep it now: only its hash is stored.", err=True)


def _facts(account: store.Account) -> dict[str, Any]:
    db, name = database(), account.name
    balance = ledger.balance_of(db, name)
    return structs.asdict(account) | {
        "balance_usd": balance and ledger.dollars(balance.left),
        "spent_usd": balance and ledger.dollars(balance.spent),
        "usage": ledger.usage_of(db, name),
        "keys": store.list_keys(db, name),
        "links": links.list_links(db, name),
    }


def _describe(facts: dict[str, Any]) -> str:
    from plait.cli.wording import dim

    credits = "unmetered"
    if facts["balance_usd"] is not None:
        credits = f"{money(facts['balance_usd'])} left, {money(facts['spent_usd'])} spent"
    limits = dim(
        "approver" if facts["approver"] else None,
        f"{facts['max_runs']:,} runs at once",
        f"{facts['rate']:,} requests a minute" if facts["rate"] else None,
    )
    lines = [f"{facts['name']}  {credits}  {limits}"]
    lines += [f"  key {each.id}" for each in facts["keys"]] or ["  no keys"]
    lines += [f"  link {each.id}  {inert(each.flow)}" for each in facts["links"]]
    for used in facts["usage"]:
        tokens = f"{used.input_tokens:,} tokens in, {used.output_tokens:,} out"
        calls = dim(f"{used.calls:,} calls", tokens)
        lines.append(f"  {inert(used.model)}  {money(used.cost_usd)}  {calls}")
    return "\n".join(lines)
