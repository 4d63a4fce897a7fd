"""Reading from and writing to a caller, who may be slow, or gone."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing, suppress
from typing import TypeVar

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from plait.server.serve.callers import Caller
from plait.server.serve.errors import Rejected, reject

T = TypeVar("T")

PATIENCE_SECONDS = 60
_PING_SECONDS = 15


async def read_body(request: Request, caller: Caller) -> bytes:
    """Raises `Rejected` as soon as the body is known to be over the caller's limit."""
    limit, body = caller.account.max_request_bytes, bytearray()
    if int(request.headers.get("content-length", 0)) > limit:
        raise _too_large(limit)
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > limit:
                    raise _too_large(limit)
    except (TimeoutError, ClientDisconnect):
        raise reject(408, "timeout", "The request did not all arrive.", "Send it again.") from None
    return bytes(body)


def _too_large(limit: int) -> Rejected:
    return reject(413, "too_large", f"The request is over {limit:,} bytes.", "Send less at once.")


async def while_connected(request: Request, work: Awaitable[T]) -> T:
    """Await `work`; if the caller leaves, cancel it and raise `Rejected`. Read the body first."""
    return await _unless(lambda: _departure(request.receive), work)


class EventStream(Response):
    """Sends ready-made server-sent events. `frames` is closed when its reader leaves or stalls."""

    def __init__(self, frames: AsyncGenerator[bytes, None]) -> None:
        self._frames = frames
        self.status_code = 200
        self.media_type = "text/event-stream"
        self.init_headers({"X-Accel-Buffering": "no"})

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def write(body: bytes, more: bool = True) -> None:
            await send({"type": "http.response.body", "body": body, "more_body": more})

        async def pump() -> None:
            async with aclosing(self._frames):
                async for frame in self._frames:
                    await write(frame)

        async def keep_alive() -> None:
            """Proxies drop a silent connection. A reader that takes nothing stalls this too."""
            while True:
                with suppress(TimeoutError):
                    async with asyncio.timeout(_PING_SECONDS):
                        return await _departure(receive)
                try:
                    async with asyncio.timeout(PATIENCE_SECONDS):
                        await write(b": ping\n\n")
                except TimeoutError:
                    return None

        await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
        with suppress(Rejected):
            await _unless(keep_alive, pump())
            await write(b"", more=False)


async def _departure(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


async def _unless(interruption: Callable[[], Awaitable[None]], work: Awaitable[T]) -> T:
    async def watch(deadline: asyncio.Timeout) -> None:
        await interruption()
        deadline.reschedule(0)

    try:
        async with asyncio.timeout(None) as deadline:
            watcher = asyncio.create_task(watch(deadline))
            try:
                return await work
            finally:
                watcher.cancel()
    except TimeoutError:
        if not deadline.expired():
            raise
        raise reject(499, "gone", "The caller left.") from None
