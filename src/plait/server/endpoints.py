"""A route is a typed function. Its signature gives the decoding, and the front end's types."""

import asyncio
import inspect
from codecs import BOM_UTF8
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, TypeVar, get_args, get_type_hints

import msgspec
from msgspec import Struct
from starlette import routing
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse

from plait.server.responses import frame, json_response
from plait.support.errors import PlaitError, Problem, Refused
from plait.support.secrets import redact

MAX_BODY_BYTES = 64_000_000

Method = Literal["GET", "POST"]
Handler = TypeVar("Handler", bound=Callable[..., Any])


class Params(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """A request with nothing in it."""


class Failure(Struct):
    """The body of every response whose status is not 200."""

    message: str
    problems: list[Problem]


class Missing(Refused):
    """What was asked for does not exist."""


class Conflict(Refused):
    """Going on would overwrite someone else's change."""


class _TooLarge(Refused):
    pass


class _Malformed(Refused):
    pass


_STATUSES = {_Malformed: 400, Missing: 404, Conflict: 409, _TooLarge: 413}


@dataclass
class Route:
    method: Method
    path: str
    handler: Callable[..., Any]

    def __post_init__(self) -> None:
        *_, self.params, returned = get_type_hints(self.handler).values()
        self.streams = inspect.isasyncgenfunction(self.handler)
        self.response = get_args(returned)[0] if self.streams else returned

    def decode(self, request: Request, body: bytes | bytearray) -> Any:
        """The handler's params. Raises `ValueError` or `RecursionError`."""
        if self.method == "GET":
            given = {**request.query_params, **request.path_params}
            return msgspec.convert(given, self.params, strict=False)
        fields = msgspec.json.decode(
            body.removeprefix(BOM_UTF8) or b"{}", type=dict[str, msgspec.Raw]
        )
        whole = msgspec.json.encode(fields | request.path_params)
        return msgspec.json.decode(whole, type=self.params)


class Routes(list[Route]):
    """Handlers take a service and their `Params`. Plain functions run in a thread."""

    def add(self, method: Method, path: str) -> Callable[[Handler], Handler]:
        def register(handler: Handler) -> Handler:
            self.append(Route(method, path, handler))
            return handler

        return register

    def bound_to(self, service: object) -> list[routing.Route]:
        return [
            routing.Route(route.path, partial(_respond, route, service), methods=[route.method])
            for route in self
        ]


def failure(status: int, *problems: Problem) -> Response:
    message = "\n".join(f"{each.message} {each.remedy}".rstrip() for each in problems)
    return json_response(Failure(message, list(problems)), status)


async def _respond(route: Route, service: object, request: Request) -> Response:
    try:
        call = partial(route.handler, service, await _read_params(route, request))
        if route.streams:
            return StreamingResponse(_frames(call()), media_type="text/event-stream")
        is_async = inspect.iscoroutinefunction(route.handler)
        return json_response(await (call() if is_async else asyncio.to_thread(call)))
    except Refused as refusal:
        return failure(_STATUSES.get(type(refusal), 422), *refusal.problems)
    except (PlaitError, OSError) as error:
        return failure(500, Problem(redact(str(error))))


async def _read_params(route: Route, request: Request) -> Any:
    try:
        return route.decode(request, await _read_body(request))
    except (ValueError, RecursionError, ClientDisconnect) as error:
        raise _Malformed(Problem(f"The request is malformed: {error}.")) from None


async def _read_body(request: Request) -> bytearray:
    body, declared = bytearray(), int(request.headers.get("content-length", 0))
    if declared <= MAX_BODY_BYTES:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY_BYTES:
                break
        else:
            return body
    raise _TooLarge(Problem("The request is over 64 MB.", "Send less at once."))


async def _frames(messages: AsyncGenerator[Any, None]) -> AsyncIterator[bytes]:
    async with aclosing(messages):
        async for message in messages:
            yield frame(message)
