"""Turns a model's name into a model. Nothing here touches the network."""

import logging
from functools import lru_cache

from msgspec.structs import replace

from plait.models.catalogue import Offer, saved_catalogue
from plait.models.model import Lane, Model
from plait.models.providers import PROVIDERS, RELAY, Provider
from plait.models.relay import SIGNED_OUT, known_providers, lent_names, on_the_relay, signed_in
from plait.models.remote import RemoteModel
from plait.models.settings import ModelEntry, Price, Settings, is_web_address, read_settings
from plait.support.credentials import look_up
from plait.support.errors import Problem, Refused, shorten, suggest
from plait.support.yaml import Document, Key

_MOST_KEPT = 256
_opened: dict[str, tuple[object, Model]] = {}


def open_model(name: str | None = None, lane: Lane = "in-process") -> Model:
    """The model called `name`, or the user's default. Raises `Refused` if it cannot be used."""
    settings = read_settings()
    if lane == "relay":
        name = on_the_relay(name, default_model_name(settings))
    model = find_model(settings, name or default_model_name(settings))
    _warn_once(settings)
    return model


def default_model_name(settings: Settings | None = None) -> str:
    settings = settings or read_settings()
    if chosen := settings.default or next(iter(settings.starred or settings.models), None):
        return chosen
    for provider in PROVIDERS.values():
        if provider.default_model and provider.key_reference():
            return f"{provider.name}/{provider.default_model}"
    if (relay := signed_in()) and (lent := lent_names(relay)):
        return f"{RELAY}/{lent[0]}"
    return "local"


def find_model(settings: Settings, name: str) -> Model:
    """Like `open_model`, but it does not warn of the other entries."""
    if name in settings.models:
        if (entry := settings.models[name]) is None:
            raise Refused(*sorted(settings.faults[name], key=lambda problem: problem.line or 0))
        return _connect(name, entry, settings.document)
    prefix, _, model_id = name.partition("/")
    if prefix == "local":
        from plait.models.local import open_local

        return open_local(name)
    provider = signed_in() if prefix == RELAY else PROVIDERS.get(prefix)
    if prefix == RELAY and not provider:
        raise Refused(SIGNED_OUT)
    if not (model_id.strip() and provider):
        raise Refused(_unknown(settings, name))
    catalogue = saved_catalogue(provider)
    offer = (catalogue and catalogue.offers.get(model_id)) or Offer()
    entry = provider_entry(provider, model_id, offer)
    return _connect(name, entry, Document(None), provider, offer.price)


def provider_entry(provider: Provider, model_id: str, offer: Offer) -> ModelEntry:
    """The entry that `provider/model` stands for."""
    reference, address = provider.key_reference(), provider.address()
    is_relay = provider.name == RELAY
    if is_relay and not reference:
        raise Refused(SIGNED_OUT)
    if provider.key_variables and not reference:
        remedy = f"Set {provider.key_variables[0]}, or run `plait credentials set {provider.name}`."
        raise Refused(Problem(f"There is no API key for {provider.label}.", remedy))
    if not is_web_address(address):
        message = f"{provider.url_variable} is not an http or https address with no password in it."
        raise Refused(Problem(message, "Correct it, or unset it."))
    return ModelEntry(
        api=provider.api,
        base_url=address,
        model_id=f"{RELAY}/{model_id}" if is_relay else model_id,
        api_key=reference,
        price=None if provider.price_list or is_relay else Price(0, 0),
        context=offer.context,
        max_output=offer.max_output,
        accepts_temperature=offer.accepts_temperature,
        tools=offer.tools,
        structured_output="always" if is_relay else None,
    )


def _connect(
    name: str,
    entry: ModelEntry,
    source: Document,
    provider: Provider | None = None,
    catalogue_price: Price | None = None,
) -> Model:
    """Keys are looked up every time, since they can change. All else is made once."""
    key, *values = secrets = _secrets(name, entry, source)
    recipe = (entry, secrets, provider, catalogue_price)
    if (kept := _opened.get(name)) and kept[0] == recipe:
        return kept[1]
    if len(_opened) >= _MOST_KEPT:
        _opened.clear()
    filled = replace(entry, headers=dict(zip(entry.headers, values, strict=True)))
    model = RemoteModel(name, filled, key or None, provider, catalogue_price)
    _opened[name] = recipe, model
    return model


def _secrets(name: str, entry: ModelEntry, source: Document) -> list[str]:
    """The key, then the value of each header."""
    references: dict[Key, str] = {("api_key",): entry.api_key or ""}
    references |= {("headers", header): value for header, value in entry.headers.items()}
    secrets, problems = [], []
    for at, reference in references.items():
        try:
            secrets.append(look_up(reference))
        except Refused as refusal:
            cause = refusal.problems[0]
            message = f"The model '{name}' lacks its {at[-1]}. {cause.message}"
            located = source.problem(("models", name, *at), message, cause.remedy)
            problems.append(cause if cause.file else located)
    if problems:
        raise Refused(*problems)
    return secrets


def _unknown(settings: Settings, name: str) -> Problem:
    message = f"The model '{shorten(name)}' is not configured."
    prefix, slash, _ = name.partition("/")
    if prefix in known_providers():
        remedy = f"Name one of its models; `plait models list {prefix}` shows them."
    elif slash:
        remedy = f"There is no provider '{shorten(prefix)}'. {suggest(prefix, PROVIDERS)}"
    else:
        nearest = suggest(name, [*settings.models, "local"])
        remedy = f"{nearest} Or write provider/model, or add it with `plait models add`."
    if name == settings.default:
        return settings.document.problem(("default",), message, remedy)
    if name in settings.starred:
        return settings.document.problem(("starred", settings.starred.index(name)), message, remedy)
    return Problem(message, remedy)


@lru_cache(maxsize=1)
def _warn_once(settings: Settings) -> None:
    """An entry that is broken but not in use stops nothing, yet should not go unnoticed."""
    for problem in settings.problems:
        logging.getLogger("plait").warning("warning: %s", problem)
