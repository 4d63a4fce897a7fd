"""Turns a model's name into a model. Nothing here touches the network."""

import logging
from functools import lru_cache

import msgspec

from plait.models.keys import key_reference, look_up
from plait.models.model import Model
from plait.models.providers import PROVIDERS, Provider
from plait.models.remote import RemoteModel
from plait.models.settings import ModelEntry, Settings, read_settings
from plait.support.errors import Problem, Refused, shorten, suggest


def open_model(name: str | None = None) -> Model:
    """The model called `name`, or the user's default. Raises `Refused` if it cannot be used."""
    settings = read_settings()
    try:
        model = find_model(settings, name or default_model_name(settings))
    except Refused as refusal:
        raise Refused(*dict.fromkeys([*settings.problems, *refusal.problems])) from None
    _warn_once(settings)
    return model


def default_model_name(settings: Settings | None = None) -> str:
    settings = settings or read_settings()
    if chosen := settings.default or next(iter(settings.starred or settings.models), None):
        return chosen
    for provider in PROVIDERS.values():
        if provider.default_model and key_reference(provider):
            return f"{provider.name}/{provider.default_model}"
    return "local"


def find_model(settings: Settings, name: str) -> Model:
    if name in settings.models:
        if (entry := settings.models[name]) is None:
            raise Refused(*settings.problems)
        return _connect(settings, name, entry)
    prefix, _, model_id = name.partition("/")
    if prefix == "local":
        from plait.models.local import open_local

        return open_local(name)
    if model_id.strip() and prefix in PROVIDERS:
        return _connect(settings, name, provider_entry(PROVIDERS[prefix], model_id))
    raise Refused(_unknown(settings, name))


def provider_entry(provider: Provider, model_id: str) -> ModelEntry:
    """The entry that `provider/model` stands for."""
    reference = key_reference(provider)
    if provider.key_variables and not reference:
        remedy = f"Set {provider.key_variables[0]}, or run `plait credentials set {provider.name}`."
        raise Refused(Problem(f"There is no API key for {provider.label}.", remedy))
    return ModelEntry(
        api=provider.api, base_url=provider.base_url, model_id=model_id, api_key=reference
    )


_opened: dict[str, tuple[ModelEntry, list[str], Model]] = {}
_MOST_KEPT = 256


def _connect(settings: Settings, name: str, entry: ModelEntry) -> Model:
    secrets, problems = [], []
    for setting, reference in [("api_key", entry.api_key or ""), *entry.headers.items()]:
        try:
            secrets.append(look_up(reference))
        except Refused as refusal:
            cause = refusal.problems[0]
            message = f"The model '{name}' lacks its {setting}: {cause.message}"
            at = ("models", name, *(() if setting == "api_key" else ("headers",)), setting)
            located = settings.document.problem(at, message, cause.remedy)
            is_custom = name in settings.models
            problems.append(
                cause if cause.file else located if is_custom else Problem(message, cause.remedy)
            )
    if problems:
        raise Refused(*problems)
    if (kept := _opened.get(name)) and kept[:2] == (entry, secrets):
        return kept[2]
    if len(_opened) >= _MOST_KEPT:
        _opened.clear()
    headers = dict(zip(entry.headers, secrets[1:], strict=True))
    model = RemoteModel(name, msgspec.structs.replace(entry, headers=headers), secrets[0] or None)
    _opened[name] = entry, secrets, model
    return model


def _unknown(settings: Settings, name: str) -> Problem:
    message = f"The model '{shorten(name)}' is not configured."
    prefix, slash, _ = name.partition("/")
    if prefix in PROVIDERS:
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
