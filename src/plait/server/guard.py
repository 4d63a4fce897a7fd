"""Keeps other web pages, and anyone without the token, out of a server on loopback."""

from hmac import compare_digest

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from plait.server.endpoints import failure
from plait.server.front_end import FOR_EVER, PAGE_HEADERS
from plait.support.errors import Problem

_LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")


class Guard:
    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._authorization = f"Bearer {token}".encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_api = scope["path"].startswith("/api")
        is_hashed = scope["path"].startswith("/assets/")

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                lasts = is_hashed and message["status"] == 200
                caching = (b"cache-control", FOR_EVER if lasts else b"no-store")
                message["headers"] = [*message["headers"], *PAGE_HEADERS, caching]
            await send(message)

        app = self._objection(Headers(scope=scope), is_api) or self._app
        await app(scope, receive, send_guarded)

    def _objection(self, headers: Headers, is_api: bool) -> Response | None:
        host = headers.get("host", "")
        name, _, port = host.rpartition(":")
        remedy = "Open the address that `plait studio` printed."
        # Any port will do, so that the studio can be reached through a tunnel.
        if (name if port.isdecimal() else host).lower() not in _LOOPBACK_NAMES:
            return failure(403, Problem("The studio answers only as this machine.", remedy))
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return failure(403, Problem("Another site may not use the studio.", remedy))
        given = headers.get("authorization", "").encode()
        if is_api and not compare_digest(given, self._authorization):
            return failure(401, Problem("The studio's token is missing or out of date.", remedy))
        return None
