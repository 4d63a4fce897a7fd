"""The user's models and credentials. A secret can be written here, and never read."""

from typing import Any

from msgspec import Struct

from plait.models import library, preferences
from plait.models.library import Listing, ProviderRow, RelayStatus, Trial
from plait.models.settings import ModelEntry, read_settings
from plait.server.endpoints import Params, Routes
from plait.support import credentials
from plait.support.credentials import Credential
from plait.support.errors import Problem

routes = Routes()


class NameParams(Params):
    name: str


class ListModelsParams(Params):
    provider: str | None = None
    """Only this provider's. With `refresh`, its `notices` say whether its key works."""
    refresh: bool = False


class CustomModel(Struct):
    name: str
    entry: ModelEntry | None
    """Null if it has problems."""
    problems: list[Problem]


class SaveModelParams(NameParams):
    entry: dict[str, Any]
    """The fields of a `ModelEntry`. `api_key` is `env:VARIABLE` or `credential:NAME`."""
    replace: bool = False


class StarParams(NameParams):
    starred: bool


class SaveCredentialParams(NameParams):
    secret: str
    host: str | None = None
    header: str | None = None


@routes.add("GET", "/api/models")
async def list_models(_: object, params: ListModelsParams) -> Listing:
    """For the picker. It may ask the connected providers, and so take seconds."""
    return await library.list_models(params.provider, refresh=params.refresh)


@routes.add("GET", "/api/providers")
def list_providers(_: object, params: Params) -> list[ProviderRow]:
    """A provider is connected by saving a credential of its name."""
    return library.list_providers()


@routes.add("GET", "/api/relay")
def read_relay(_: object, params: Params) -> RelayStatus:
    """Whether the relay lane can be chosen. Signing in is done with `plait login URL`."""
    return library.relay_status()


@routes.add("GET", "/api/models/custom")
def list_custom_models(_: object, params: Params) -> list[CustomModel]:
    settings = read_settings()
    return [CustomModel(n, entry, settings.faults[n]) for n, entry in settings.models.items()]


@routes.add("POST", "/api/models/save")
def save_model(_: object, params: SaveModelParams) -> None:
    preferences.add_model(params.name, params.entry, replace=params.replace)


@routes.add("POST", "/api/models/remove")
def remove_model(_: object, params: NameParams) -> None:
    preferences.remove_model(params.name)


@routes.add("POST", "/api/models/star")
def star_model(_: object, params: StarParams) -> None:
    preferences.star_model(params.name, params.starred)


@routes.add("POST", "/api/models/default")
def set_default_model(_: object, params: NameParams) -> None:
    preferences.set_default(params.name)


@routes.add("POST", "/api/models/test")
async def test_model(_: object, params: NameParams) -> Trial:
    """Makes one small, real call. For `local`, the first includes the download."""
    return await library.try_model(params.name)


@routes.add("GET", "/api/credentials")
def list_credentials(_: object, params: Params) -> list[Credential]:
    return credentials.list_credentials()


@routes.add("POST", "/api/credentials/save")
def save_credential(_: object, params: SaveCredentialParams) -> Credential:
    host, header = params.host or None, params.header or None
    return credentials.save_credential(params.name, params.secret, host=host, header=header)


@routes.add("POST", "/api/credentials/remove")
def remove_credential(_: object, params: NameParams) -> None:
    credentials.remove_credential(params.name)
