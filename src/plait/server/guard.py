"""Keeps other web pages, and anyone without the token, out of a server on loopback."""

import secrets
import time
from collections.abc import Callable
from hmac import compare_digest

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from plait.server.endpoints import failure
from plait.server.front_end import FOR_EVER, PAGE_HEADERS
from plait.support.errors import Problem

_LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")
_CODE_SECONDS = 60


class Keys:
    """The token, and a code that buys it once. A browser's command line shows only the code."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.token = secrets.token_urlsafe(24)
        self._clock = clock
        self._code = ""
        self._expires = float("-inf")

    def issue_code(self) -> str:
        self._code, self._expires = secrets.token_urlsafe(24), self._clock() + _CODE_SECONDS
        return self._code

    def spend_code(self, authorization: str) -> bool:
        if self._clock() >= self._expires or not _bears(authorization, self._code):
            return False
        self._expires = float("-inf")
        return True


class Guard:
    def __init__(self, app: ASGIApp, keys: Keys) -> None:
        self._app = app
        self._keys = keys

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_api = scope["path"].startswith("/api")
        is_hashed = scope["path"].startswith("/assets/")

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                lasts = is_hashed and message["status"] == 200
                caching = (b"cache-control", FOR_EVER if lasts else b"no-store")
                message["headers"] = [*message["headers"], *PAGE_HEADERS, caching]
            await send(message)

        app = self._own_answer(scope, is_api) or self._app
        await app(scope, receive, send_guarded)

    def _own_answer(self, scope: Scope, is_api: bool) -> Response | None:
        """A refusal, or the token in return for the code."""
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        name, _, port = host.rpartition(":")
        remedy = "Open the address that `plait studio` printed."
        # Any port will do, so that the studio can be reached through a tunnel.
        if (name if port.isdecimal() else host).lower() not in _LOOPBACK_NAMES:
            return failure(403, Problem("The studio answers only as this machine.", remedy))
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return failure(403, Problem("Another site may not use the studio.", remedy))
        given = headers.get("authorization", "")
        is_trade = (scope["method"], scope["path"]) == ("POST", "/api/token")
        if is_trade and self._keys.spend_code(given):
            return JSONResponse({"token": self._keys.token})
        if is_api and not _bears(given, self._keys.token):
            return failure(401, Problem("The studio's token is missing or out of date.", remedy))
        return None


def _bears(authorization: str, secret: str) -> bool:
    return compare_digest(authorization.encode(), f"Bearer {secret}".encode())
