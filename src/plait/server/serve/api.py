"""Binds typed routes to the service: who may call each, and how it answers."""

from collections.abc import AsyncGenerator, Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from starlette import routing
from starlette.requests import Request
from starlette.responses import Response

from plait.server.endpoints import Route, Routes
from plait.server.responses import json_response
from plait.server.serve.callers import Caller
from plait.server.serve.errors import Rejected, log_error, malformed, rejection
from plait.server.serve.public import Told
from plait.server.serve.service import Service
from plait.server.serve.transport import EventStream, read_body
from plait.support.errors import Problem

Name = Annotated[str, Meta(min_length=1, max_length=200, pattern=r"^[^\x00]*$")]


class Error(Struct):
    code: str
    message: str
    problems: list[Problem]


@dataclass(slots=True)
class Call:
    service: Service
    caller: Caller
    request: Request


def error_response(error: Exception) -> Response:
    told = rejection(error)
    return json_response(Error(told.code, str(told), told.problems), told.status, told.headers)


def bind(routes: Routes, service: Service, *, visitors: bool = False) -> list[routing.Route]:
    """Each handler is given a `Call` and its params."""
    by_path: dict[str, dict[str, Route]] = {}
    for route in routes:
        by_path.setdefault(route.path, {})[route.method] = route
    return [
        routing.Route(path, guarded(partial(_respond, found, service, visitors)), methods=[*found])
        for path, found in by_path.items()
    ]


def guarded(
    respond: Callable[[Request], Awaitable[Response]],
) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        try:
            return await respond(request)
        except Exception as error:
            return error_response(error)

    return endpoint


async def _respond(
    routes: dict[str, Route], service: Service, visitors: bool, request: Request
) -> Response:
    route = routes["GET" if request.method == "HEAD" else request.method]
    caller = service.authenticate(request.headers, visitors=visitors)
    params = _read_params(route, request, await read_body(request, caller))
    answer = await route.handler(Call(service, caller, request), params)
    return EventStream(_frames(answer)) if hasattr(answer, "aclose") else json_response(answer)


def _read_params(route: Route, request: Request, body: bytes) -> Any:
    try:
        return route.decode(request, body)
    except (ValueError, RecursionError) as error:
        raise malformed(error, "GET /openapi.json describes it.") from None


async def _frames(events: AsyncGenerator[Told, None]) -> AsyncGenerator[bytes, None]:
    try:
        async for event_id, event in events:
            yield b"id: %b\ndata: %b\n\n" % (event_id.encode(), msgspec.json.encode(event))
    except Exception as error:  # The reader connects again, with its last id.
        if not isinstance(error, Rejected):
            log_error(error)
        yield b"retry: 1000\n\n"
    finally:
        await events.aclose()
