"""The connection pool for calls to providers, and the proxies and authorities it obeys."""

import os
import ssl
from contextvars import ContextVar
from functools import lru_cache, partial
from typing import Any
from urllib.parse import unquote
from urllib.request import getproxies, proxy_bypass
from weakref import WeakSet

import aiohttp
from yarl import URL

from plait.models.failures import Failure
from plait.models.model import ModelError
from plait.models.providers import is_loopback
from plait.support.lifetime import shared
from plait.support.secrets import protect

_AUTHORITY_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
_MOST_ERROR_BYTES = 65_536
_is_reusing = ContextVar("is_reusing", default=False)


async def session() -> aiohttp.ClientSession:
    return await shared("models", _new_session, aiohttp.ClientSession.close)


async def post(body: bytes, route: dict[str, Any]) -> aiohttp.ClientResponse:
    """A server may close a kept connection just as it is used; then a new one is tried."""
    _is_reusing.set(False)
    try:
        return await (await session()).post(data=body, **route)
    except (aiohttp.ServerDisconnectedError, aiohttp.ClientOSError, ConnectionResetError):
        if not _is_reusing.get():
            raise
    create = partial(_new_session, keeps_connections=False)
    unpooled = await shared("models, unpooled", create, aiohttp.ClientSession.close)
    return await unpooled.post(data=body, **route)


class _Pool(aiohttp.TCPConnector):
    """Notes when a connection is reused. aiohttp's tracing would too, at a cost to every call."""

    _used: WeakSet[object] = WeakSet()

    async def connect(self, *args: Any, **named: Any) -> aiohttp.connector.Connection:
        connection = await super().connect(*args, **named)
        _is_reusing.set(connection.protocol in self._used)
        self._used.add(connection.protocol)
        return connection


def _new_session(*, keeps_connections: bool = True) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        connector=_Pool(limit=0, force_close=not keeps_connections),
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=aiohttp.ClientTimeout(sock_connect=30),
    )


def route(address: str, headers: dict[str, str]) -> dict[str, Any]:
    """The arguments of a request to `address`. Worked out once, since that is slow."""
    url = URL(address)
    # A redirect could carry the key to another host.
    options = {"url": url, "headers": headers, "allow_redirects": False}
    if proxy := _proxy(url):
        options["proxy"] = proxy
    if url.scheme == "https" or proxy:
        options["ssl"] = _trust(tuple(filter(None, map(os.environ.get, _AUTHORITY_VARIABLES))))
    return options


async def read_some(response: aiohttp.ClientResponse, most: int = _MOST_ERROR_BYTES) -> bytes:
    """The body, or its first `most` bytes."""
    body = bytearray()
    while len(body) < most and (data := await response.content.read(most - len(body))):
        body += data
    return bytes(body)


def explain(error: Exception, url: URL, timeout: float) -> Failure:
    """A failure of the connection, in plain words."""
    server = f"{url.host}:{url.port}"
    match error:
        case aiohttp.ClientConnectorCertificateError():
            remedy = "If you trust its authority, name that certificate in SSL_CERT_FILE."
            return Failure("invalid", f"the certificate of {server} is not trusted", remedy=remedy)
        case aiohttp.ClientProxyConnectionError() | aiohttp.ClientHttpProxyError():
            detail = f"the proxy would not connect to {server}"
            return Failure("unavailable", detail, remedy="Check HTTPS_PROXY and NO_PROXY.")
        case aiohttp.ClientConnectorError() | aiohttp.ConnectionTimeoutError():
            remedy = "Check that the server is running, and its base_url."
            return Failure("unavailable", f"cannot connect to {server}", remedy=remedy)
        case TimeoutError():
            detail = f"it timed out after {timeout:g} seconds with nothing new"
            return Failure("unavailable", detail, remedy="If it is only slow, raise its timeout.")
    return Failure("unavailable", f"the connection to {server} broke before the reply was whole")


def _proxy(url: URL) -> URL | None:
    if is_loopback(url.host or ""):
        return None
    proxies = getproxies()
    address = proxies.get(url.scheme) or proxies.get("all")
    if not address or proxy_bypass(f"{url.host}:{url.port}"):
        return None
    try:
        proxy = URL(address if "://" in address else f"http://{address}")
    except ValueError:
        proxy = URL()
    if proxy.scheme not in ("http", "https"):
        variable = f"{url.scheme.upper()}_PROXY"
        message = f"The proxy is not an http or https address. Set {variable} to one."
        raise ModelError(message, "invalid")
    protect(unquote(protect(proxy.raw_password or "")))
    return proxy


@lru_cache(maxsize=1)
def _trust(authorities: tuple[str, ...]) -> ssl.SSLContext:
    """The system's certificate authorities, which take in SSL_CERT_DIR, and these files'."""
    context = ssl.create_default_context()
    for place in authorities:
        try:
            context.load_verify_locations(place)
        except OSError as error:
            message = f"The certificates in {place} cannot be read: {error.strerror}."
            remedy = f"Correct or unset {', '.join(_AUTHORITY_VARIABLES)}."
            raise ModelError(f"{message} {remedy}", "invalid") from None
    return context
