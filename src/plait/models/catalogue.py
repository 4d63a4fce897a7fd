"""The models that each provider offers, kept on disk so that they are known offline too."""

import time
from functools import lru_cache
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from plait.models.providers import Provider
from plait.models.settings import Price
from plait.support.files import file_version, write_atomically
from plait.support.home import home, make_home

_FRESH_SECONDS = 24 * 60 * 60


class Offer(Struct, frozen=True, omit_defaults=True):
    """What a provider says of one of its models."""

    context: int | None = None
    max_output: int | None = None
    accepts_temperature: bool | None = None
    price: Price | None = None
    tools: Literal["native", "triggers"] = "native"


class Catalogue(Struct, frozen=True):
    address: str
    fetched_at: float
    offers: dict[str, Offer]

    @property
    def is_fresh(self) -> bool:
        return 0 <= time.time() - self.fetched_at < _FRESH_SECONDS


def saved_catalogue(provider: Provider) -> Catalogue | None:
    path = home() / "catalogues" / f"{provider.name}.json"
    catalogue = _read(path, file_version(path))
    return catalogue if catalogue and catalogue.address == provider.address() else None


def save_catalogue(provider: Provider, offers: dict[str, Offer]) -> Catalogue:
    catalogue = Catalogue(provider.address(), time.time(), offers)
    folder = make_home() / "catalogues"
    folder.mkdir(exist_ok=True)
    write_atomically(folder / f"{provider.name}.json", msgspec.json.encode(catalogue))
    return catalogue


@lru_cache(maxsize=16)
def _read(path: Path, version: tuple[int, ...] | None) -> Catalogue | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Catalogue)
    except (OSError, ValueError):
        return None  # It is only a copy, and will be fetched again.
