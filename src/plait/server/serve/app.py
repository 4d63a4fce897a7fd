"""Puts the server's routes together."""

import time
from functools import partial
from shutil import disk_usage

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from plait.server.front_end import FOR_EVER
from plait.server.responses import json_response
from plait.server.serve import account_routes, openapi, page, protocols, run_routes, webhooks
from plait.server.serve.api import bind, error_response, guarded
from plait.server.serve.errors import reject
from plait.server.serve.logs import calling, log
from plait.server.serve.service import Service
from plait.store.database import StoreError, database
from plait.support.errors import shorten

_LEAST_FREE_BYTES = 1_000_000
_NO_SNIFFING = (b"x-content-type-options", b"nosniff")


def build_app(service: Service) -> ASGIApp:
    async def health(request: Request) -> Response:
        _check_store()
        service.runner.check()
        if service.draining:
            return json_response({"status": "draining"}, 503)
        return json_response({"status": "ok"})

    async def describe(request: Request) -> Response:
        service.authenticate(request.headers)
        return json_response(openapi.document())

    routes = [
        *bind(run_routes.routes, service, visitors=True),
        *bind(account_routes.routes, service),
        Route("/health", guarded(health)),
        Route("/openapi.json", guarded(describe)),
        Route(webhooks.PATH, guarded(partial(webhooks.receive_webhook, service)), methods=["POST"]),
        *page.routes(),
        *protocols.routes(service),
    ]
    app = Starlette(routes=routes, exception_handlers={HTTPException: _unrouted})
    app.router.redirect_slashes = False  # Behind a proxy, the server does not know its own address.
    return _Logged(app)


def _check_store() -> None:
    db = database()
    db.execute("SELECT 1 FROM accounts LIMIT 1")
    if not db.shared and disk_usage(db.place).free < _LEAST_FREE_BYTES:  # Reading still works.
        raise StoreError(f"The disk of {db.place} is full. Free some space.")


async def _unrouted(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    remedy = "GET /openapi.json lists the routes under /api. For OpenAI's clients, add /v1."
    response = error_response(reject(error.status_code, "no_route", f"{error.detail}.", remedy))
    response.headers.update(error.headers or {})
    return response


class _Logged:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began, status = time.perf_counter(), None

        async def send_noted(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, given = message["status"], dict(message["headers"])
                lasts = status == 200 and scope["path"].startswith("/assets/")
                usual = [(b"cache-control", FOR_EVER if lasts else b"no-store"), _NO_SNIFFING]
                message["headers"] = [*message["headers"], *(h for h in usual if h[0] not in given)]
            await send(message)

        calling.set(None)  # A connection's next request may inherit the last one's context.
        method, path = scope["method"], shorten(scope["path"], 200)
        try:
            await self._app(scope, receive, send_noted)
        finally:
            if path != "/health":
                seconds = round(time.perf_counter() - began, 4)
                log(
                    "request",
                    method=method,
                    path=path,
                    status=status,
                    account=calling.get(),
                    seconds=seconds,
                )
