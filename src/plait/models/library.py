"""Listing and trying models: what `plait models` and the studio's picker show."""

import asyncio
import time

from msgspec import Struct

from plait.models.catalogue import Catalogue, save_catalogue, saved_catalogue
from plait.models.messages import Message, Request, Text, Usage
from plait.models.model import Model
from plait.models.names import default_model_name, find_model, open_model
from plait.models.prices import ListedPrices
from plait.models.providers import RELAY, Provider
from plait.models.relay import SIGNED_OUT, known_providers, lent_names, signed_in
from plait.models.remote import RemoteModel
from plait.models.settings import Price, Settings, read_settings
from plait.support.errors import PlaitError, Problem, Refused, shorten, suggest
from plait.support.progress import OnProgress, unreported
from plait.support.threads import in_thread

_TRIAL_TOKENS = 1024


class ModelRow(Struct, kw_only=True):
    name: str
    provider: str
    """`custom`, `local`, or a provider's name."""
    is_default: bool
    is_starred: bool
    price: Price | None = None
    context: int | None = None
    max_output: int | None = None
    accepts_temperature: bool = True
    problem: str | None = None
    """Why it cannot run. A picker should not offer it."""


class Listing(Struct):
    models: list[ModelRow]
    notices: list[str]
    """Such as that a provider was out of reach, so its saved list was used."""


class ProviderRow(Struct):
    name: str
    label: str
    is_connected: bool
    key_variable: str | None
    """None if it needs no key. A credential saved under `name` serves as well."""
    key_source: str | None
    """`env:…` or `credential:…`, never the key."""


class RelayStatus(Struct):
    signed_in: bool
    address: str | None
    models: list[str]
    """What it lent when it was last asked, as `relay/NAME`."""


class Trial(Struct, kw_only=True):
    model: str
    ok: bool
    seconds: float = 0
    text: str = ""
    usage: Usage | None = None
    error: str | None = None


def list_providers() -> list[ProviderRow]:
    return [
        ProviderRow(
            each.name,
            each.label,
            _is_connected(each),
            next(iter(each.key_variables), None),
            each.key_reference(),
        )
        for each in known_providers().values()
    ]


def relay_status() -> RelayStatus:
    if not ((relay := signed_in()) and _is_connected(relay)):
        return RelayStatus(False, None, [])
    names = [f"{RELAY}/{name}" for name in lent_names(relay)]
    return RelayStatus(True, relay.base_url.removesuffix("/v1"), names)


async def list_models(provider: str | None = None, *, refresh: bool = False) -> Listing:
    """The user's models, `local`, and every connected provider's; or else one provider's.

    Starred models come first. A provider is asked at most once a day, unless `refresh`.
    """
    settings, providers = read_settings(), known_providers()
    if provider is None:
        asked = [each for each in providers.values() if _is_connected(each)]
        names = [*settings.starred, default_model_name(settings), *settings.models, "local"]
    elif provider in providers:
        asked, names = [providers[provider]], []
    elif provider == RELAY:
        raise Refused(SIGNED_OUT)
    else:
        message = f"There is no provider '{shorten(provider)}'."
        raise Refused(Problem(message, suggest(provider, providers)))
    notices: list[str] = []
    catalogues = await asyncio.gather(*(_catalogue(each, refresh, notices) for each in asked))
    for each, catalogue in zip(asked, catalogues, strict=True):
        model_ids = sorted(catalogue.offers) if catalogue else filter(None, [each.default_model])
        names += [f"{each.name}/{model_id}" for model_id in model_ids]
    rows = await in_thread(_rows, settings, list(dict.fromkeys(names)))
    return Listing(sorted(rows, key=lambda row: not row.is_starred), notices)


async def try_model(name: str | None, on_progress: OnProgress = unreported) -> Trial:
    """Make one small, real call."""
    name = name or default_model_name()
    question = Message("user", (Text("Say hello in three words."),))
    try:
        model = open_model(name)
        await model.prepare(on_progress)
        start = time.monotonic()
        request = Request(messages=[question], max_tokens=_TRIAL_TOKENS)
        reply = await model.stream(request, lambda *_: None)
    except PlaitError as error:
        return Trial(model=name, ok=False, error=str(error))
    seconds = round(time.monotonic() - start, 3)
    usage = reply.usage if reply.counted else None
    return Trial(model=name, ok=True, seconds=seconds, text=reply.message.text, usage=usage)


def _is_connected(provider: Provider) -> bool:
    if provider.key_variables or provider.name == RELAY:
        return provider.key_reference() is not None
    # One that needs no key counts once the user has pointed at it, or listed its models.
    return provider.address() != provider.base_url or saved_catalogue(provider) is not None


async def _catalogue(provider: Provider, refresh: bool, notices: list[str]) -> Catalogue | None:
    saved = saved_catalogue(provider)
    # What a relay or a server on one's own machine offers changes often, and asking costs nothing.
    if saved and saved.is_fresh and provider.key_variables and not refresh:
        return saved
    from plait.models.discovery import fetch_offers

    try:
        return save_catalogue(provider, await fetch_offers(provider))
    except (PlaitError, OSError) as error:
        if isinstance(error, Refused) and not _is_connected(provider):
            raise
        notices.append(f"{error} The list saved earlier is shown." if saved else str(error))
        return saved


def _rows(settings: Settings, names: list[str]) -> list[ModelRow]:
    default = default_model_name(settings)
    rows = []
    for name in names:
        row = ModelRow(
            name=name,
            provider="custom" if name in settings.models else name.partition("/")[0],
            is_default=name == default,
            is_starred=name in settings.starred,
        )
        try:
            _describe(find_model(settings, name), row)
        except Refused as refusal:
            row.problem = str(refusal)
        rows.append(row)
    return rows


def _describe(model: Model, row: ModelRow) -> None:
    row.context, row.max_output = model.context, model.max_output
    if isinstance(model, RemoteModel):
        row.accepts_temperature = model.accepts_temperature
        row.price = model.prices.usual if model.prices else None
        if isinstance(model.prices, ListedPrices):
            row.context = row.context or model.prices.context
    elif model.highest_rates(0) == (0, 0):
        row.price = Price(0, 0)
