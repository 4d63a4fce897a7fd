"""Sends a request to the very address that was checked, hop by hop, within time and size."""

import asyncio
import socket
from collections.abc import Sequence
from typing import Any

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from msgspec import structs
from yarl import URL

from plait.models.transport import explain, read_some, route
from plait.support.errors import PlaitError, shorten
from plait.tools.guarded.addresses import is_on, public_addresses, web_address
from plait.tools.guarded.messages import MAX_BYTES, Request, Response

MAX_REDIRECTS = 10

_USUAL_HEADERS = {"User-Agent": "Mozilla/5.0 (compatible; Plait)"}
_HARMLESS_HEADERS = ("accept", "accept-language", "content-type", "user-agent")


async def fetch(
    request: Request, *, private_hosts: Sequence[str], timeout: float, may_change_host: bool
) -> Response:
    """The response after any redirects, whatever its status. Raises `PlaitError`."""
    try:
        async with asyncio.timeout(timeout):
            for _ in range(MAX_REDIRECTS + 1):
                response = await _send(request, private_hosts)
                if not response.location:
                    return response
                request = _redirected(request, response, may_change_host)
    except TimeoutError:
        raise PlaitError(f"{request.url.host} did not finish within {timeout:g} seconds.") from None
    except aiohttp.ClientError as error:
        raise PlaitError(_in_words(error, request.url, timeout)) from None
    raise PlaitError(f"{request.url.host} redirects more than {MAX_REDIRECTS} times.")


async def _send(request: Request, private_hosts: Sequence[str]) -> Response:
    url, resolver = request.url, None
    options = route(str(url), dict(request.headers))
    if not any(is_on(url, host) for host in private_hosts):
        # The name is looked up once: a second answer, here or at a proxy, could be another.
        addresses = await public_addresses(url)
        if "proxy" in options:
            options |= _by_address(request, addresses)
        else:
            resolver = _Checked(addresses)
    async with (
        aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(resolver=resolver),
            headers=_USUAL_HEADERS,
            timeout=aiohttp.ClientTimeout(),
            max_field_size=65_536,
        ) as session,
        session.request(request.method, data=request.body, **options) as reply,
    ):
        moved = reply.status in (301, 302, 303, 307, 308)
        location = reply.headers.get("Location") if moved else None
        # aiohttp decompresses only as fast as it is read, so this bounds that too.
        body = b"" if location else await read_some(reply, MAX_BYTES + 1)
        return Response(
            url=url,
            status=reply.status,
            reason=reply.reason or "",
            headers=reply.headers,
            media_type=reply.content_type,
            charset=reply.charset,
            body=body[:MAX_BYTES],
            is_cut=len(body) > MAX_BYTES,
            location=location,
        )


def _by_address(request: Request, addresses: list[str]) -> dict[str, Any]:
    """Has a proxy connect to an address, while the server and its certificate go by the name."""
    url = request.url
    return {
        "url": url.with_host(min(addresses, key=lambda address: ":" in address)),
        "headers": {**request.headers, "Host": url.host_port_subcomponent},
        "server_hostname": url.raw_host if url.scheme == "https" else None,
    }


class _Checked(AbstractResolver):
    def __init__(self, addresses: list[str]) -> None:
        self._addresses = addresses

    async def resolve(self, host: str, port: int = 0, family: int = 0) -> list[ResolveResult]:
        return [
            ResolveResult(
                hostname=host,
                host=address,
                port=port,
                family=socket.AF_INET6 if ":" in address else socket.AF_INET,
                proto=0,
                flags=socket.AI_NUMERICHOST,
            )
            for address in self._addresses
        ]

    async def close(self) -> None:
        pass


def _redirected(request: Request, response: Response, may_change_host: bool) -> Request:
    try:
        url = web_address(str(request.url.join(URL(response.location or ""))))
    except (ValueError, PlaitError):
        target = shorten(response.location or "")
        raise PlaitError(f"It redirects to '{target}', not an http or https address.") from None
    if not may_change_host and _site(url) != _site(request.url):
        raise PlaitError(f"It redirects to another host. Ask for that address itself: {url}")
    headers = request.headers
    if (url.scheme, url.host, url.port) != (request.url.scheme, request.url.host, request.url.port):
        headers = {name: v for name, v in headers.items() if name.lower() in _HARMLESS_HEADERS}
    request = structs.replace(request, url=url, headers=headers)
    was_posted = response.status < 303 and request.method == "POST"
    if was_posted or (response.status == 303 and request.method != "HEAD"):
        return structs.replace(request, method="GET", body=None)
    return request


def _site(url: URL) -> str:
    return (url.host_port_subcomponent or "").removeprefix("www.")


def _in_words(error: aiohttp.ClientError, url: URL, timeout: float) -> str:
    if isinstance(error, aiohttp.InvalidURL):
        return f"'{shorten(str(url))}' is not a well-formed address."
    failure = explain(error, url, timeout)
    is_about_setup = isinstance(
        error,
        aiohttp.ClientConnectorCertificateError
        | aiohttp.ClientProxyConnectionError
        | aiohttp.ClientHttpProxyError,
    )
    return (
        f"The request failed: {failure.detail}. {failure.remedy if is_about_setup else ''}".strip()
    )
