"""Which addresses a network tool may reach."""

import socket
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from yarl import URL

from plait.support.errors import PlaitError, shorten
from plait.support.threads import in_thread

MAX_URL_LENGTH = 8_000

_NAT64 = ip_network("64:ff9b::/96")
_IPV6_UNICAST = ip_network("2000::/3")
# Python counts these as global, in some versions or in all. The first is Azure's host agent.
_ALSO_PRIVATE = tuple(
    map(
        ip_network, ("168.63.129.16/32", "192.0.0.0/24", "192.88.99.0/24", "2002::/16", "3fff::/20")
    )
)


def web_address(text: str) -> URL:
    """`text` as an http or https address. One typed without a scheme is https."""
    text = text.strip()
    if len(text) > MAX_URL_LENGTH:
        raise PlaitError(f"The address is over {MAX_URL_LENGTH:,} characters.")
    with suppress(ValueError):
        url = URL(text if "://" in text.partition("?")[0] else f"https://{text}")
        is_one_line = text.isprintable() and " " not in (url.host or " ")
        if is_one_line and url.scheme in ("http", "https") and url.port:
            return url.with_fragment(None)
    raise PlaitError(f"'{shorten(text)}' is not an http or https address.")


def is_on(url: URL, host: str) -> bool:
    """Whether `url` is on `host`: a name or an address, which fits any port unless it has one."""
    is_bare_ipv6 = host.count(":") > 1 and "[" not in host
    try:
        named = URL(f"//[{host}]" if is_bare_ipv6 else f"//{host}")
        return named.raw_host == url.raw_host and named.explicit_port in (None, url.port)
    except ValueError:
        return False


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        if address.ipv4_mapped or address in _NAT64:
            return is_public(IPv4Address(address.packed[-4:]))
        if address not in _IPV6_UNICAST:
            return False
    is_special = address.is_multicast or any(address in network for network in _ALSO_PRIVATE)
    return address.is_global and not is_special


async def public_addresses(url: URL) -> list[str]:
    """What the host resolves to, however it is spelled. Raises unless all of it is public."""
    try:
        found = await in_thread(socket.getaddrinfo, url.raw_host, url.port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise PlaitError(f"The host {shorten(str(url.host))} was not found.") from None
    addresses = list(dict.fromkeys(str(each[4][0]) for each in found))
    if not all(is_public(ip_address(address)) for address in addresses):
        raise PlaitError(
            f"{url.host_port_subcomponent} is not a public address, so it was not contacted. "
            "The user can allow it under private_hosts in $PLAIT_HOME/settings.yaml."
        )
    return addresses
