"""The Plait server that this user has signed in to, as a provider."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from urllib.parse import urlsplit

from plait.models.catalogue import Offer, save_catalogue, saved_catalogue
from plait.models.providers import PROVIDERS, RELAY, Provider, is_loopback
from plait.models.settings import is_web_address
from plait.support.credentials import check_secret, remove_credential, save_credential
from plait.support.errors import Problem, Refused, shorten, suggest
from plait.support.files import file_version, write_atomically
from plait.support.home import home

SIGNED_OUT = Problem(
    "You are not signed in to a relay.", "Run `plait login URL` with a Plait server's address."
)


def signed_in() -> Provider | None:
    path = _address_path()
    return _read(path, file_version(path))


def known_providers() -> dict[str, Provider]:
    relay = signed_in()
    return PROVIDERS | {RELAY: relay} if relay else PROVIDERS


def lent_names(relay: Provider) -> list[str]:
    """As last listed, the server's own default first."""
    catalogue = saved_catalogue(relay)
    return list(catalogue.offers) if catalogue else []


def on_the_relay(name: str | None, default: str) -> str:
    """The relay's model that stands in for `name`. Only the default gives way to another."""
    if (relay := signed_in()) is None:
        raise Refused(SIGNED_OUT)
    wanted, lent = name or default, lent_names(relay)
    if wanted.startswith(f"{RELAY}/"):
        return wanted
    if (short := wanted.rpartition("/")[2]) in lent:
        return f"{RELAY}/{short}"
    if lent and not name:
        return f"{RELAY}/{lent[0]}"
    choices = suggest(f"{RELAY}/{short}", [f"{RELAY}/{each}" for each in lent]) if lent else ""
    remedy = f"{choices} `plait models list relay` asks it again.".lstrip()
    raise Refused(Problem(f"The relay does not lend the model '{shorten(wanted)}'.", remedy))


def relay_at(url: str) -> Provider:
    """Raises `Refused` for an address that a key must not be sent to."""
    url = url.strip()
    if not is_web_address(url) or (parts := urlsplit(url)).query or parts.fragment:
        message = "That is not a server's http or https address, with no password or query in it."
        raise Refused(Problem(message, "Write it like https://plait.example.com."))
    if parts.scheme == "http" and not is_loopback(parts.hostname or ""):
        remedy = "Use its https address, or a tunnel that ends on this machine."
        raise Refused(Problem(f"Your key would travel to {parts.hostname} unencrypted.", remedy))
    return _provider(f"{url.rstrip('/').removesuffix('/v1')}/v1")


async def sign_in(relay: Provider, key: str) -> dict[str, Offer]:
    """Returns what it lends to this key. Nothing is saved unless the server accepts it."""
    from plait.models.discovery import fetch_offers

    key = check_secret(key)
    offers = await fetch_offers(relay, key)
    # The address goes first and comes back last, so that no key is ever sent to another server.
    _address_path().unlink(missing_ok=True)
    save_credential(RELAY, key)
    save_catalogue(relay, offers)
    write_atomically(_address_path(), relay.base_url.encode())
    return offers


def sign_out() -> None:
    _address_path().unlink(missing_ok=True)
    with suppress(Refused):
        remove_credential(RELAY)


def _address_path() -> Path:
    return home() / "relay.url"


@lru_cache(maxsize=1)
def _read(path: Path, version: tuple[int, ...] | None) -> Provider | None:
    return relay_at(path.read_text("utf-8-sig", "replace")) if version else None


def _provider(base_url: str) -> Provider:
    return Provider(name=RELAY, label="The relay", base_url=base_url, structured_output="always")
