"""One session with one server, through the official SDK. Importing this is slow."""

import asyncio
import contextvars
import logging
import os
import signal
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from plait.models.transport import route
from plait.support.errors import PlaitError, describe
from plait.support.secrets import redact
from plait.tools.mcp.servers import Server
from plait.tools.project.process import children

_MAX_EVENT_BYTES = 32_000_000
_KEPT_LOG_BYTES = 20_000
_SHOWN_LOG_CHARACTERS = 600

# Without a handler, the SDK prints a traceback for each stray line that a server writes.
for _name in ("mcp", "client"):
    logging.getLogger(_name).addHandler(logging.NullHandler())


class _Log(asyncio.Protocol):
    """The end of what a server wrote to its standard error."""

    def __init__(self) -> None:
        self.tail = b""

    def data_received(self, data: bytes) -> None:
        self.tail = (self.tail + data)[-_KEPT_LOG_BYTES:]


class Connection:
    def __init__(self, name: str, server: Server) -> None:
        self.name = name
        self.server = server
        self.may_be_busy = False
        """Nobody waited for the end of a request, or of its start."""
        self._client: Client | None = None
        self._failure = "it was closed"
        self._refusal = ""
        self._log = _Log()
        self._has_exited: Callable[[], bool] = lambda: False
        self._settled = asyncio.Event()
        self._closing = asyncio.Event()
        # The SDK must be entered and left in one task, which outlives the run that first needs it.
        self.task = asyncio.create_task(self._hold(), context=contextvars.Context())

    @property
    def is_alive(self) -> bool:
        return not (self.task.done() or self._closing.is_set() or self._has_exited())

    async def client(self) -> Client:
        await self._settled.wait()
        if self._client is None:
            verb = "reached" if self.server.url else "started"
            raise self.error(f"could not be {verb}: {self._failure}.")
        return self._client

    def close(self) -> None:
        if not (self._settled.is_set() or self._closing.is_set()):
            self.may_be_busy = True
            self.task.cancel()
        self._closing.set()

    def error(self, what: str) -> PlaitError:
        log = redact(self._log.tail.decode(errors="replace")).strip()[-_SHOWN_LOG_CHARACTERS:]
        last_words = f" Its last output:\n{log}" if log else ""
        return PlaitError(redact(f"The MCP server '{self.name}' {what}{last_words}"))

    async def _hold(self) -> None:
        transport = self._over_http() if self.server.url else self._over_stdio()
        seconds = self.server.startup_timeout
        try:
            async with (
                asyncio.timeout(seconds) as deadline,
                Client(transport, cache=None, validate_tool_results=False) as self._client,
            ):
                deadline.reschedule(None)
                self._settled.set()
                await self._closing.wait()
        except TimeoutError:
            self._failure = f"it did not answer within {seconds:g} seconds (startup_timeout)"
        except Exception as error:
            self._failure = self._refusal or _innermost(error)
        finally:
            self._client = None
            self._closing.set()
            self._settled.set()

    @asynccontextmanager
    async def _over_stdio(self) -> AsyncIterator[Any]:
        server = self.server
        launch = StdioServerParameters(
            command=server.command, args=server.args, env=server.env, cwd=server.folder
        )
        reading, writing = os.pipe()
        with os.fdopen(reading, "rb") as source, os.fdopen(writing, "w") as sink:
            pipe, _ = await asyncio.get_running_loop().connect_read_pipe(lambda: self._log, source)
            try:
                async with stdio_client(launch, sink) as streams:
                    incoming: Any = streams[0]
                    self._has_exited = lambda: not incoming.statistics().open_send_streams
                    try:
                        yield streams
                    finally:
                        if self.may_be_busy:  # The SDK would wait two seconds for it to finish.
                            _terminate(writing)
            finally:
                pipe.close()

    @asynccontextmanager
    async def _over_http(self) -> AsyncIterator[Any]:
        async def note_refusal(response: httpx2.Response) -> None:
            if response.status_code in (401, 403):
                self._refusal = f"it answered HTTP {response.status_code}; check its 'headers'"

        way = route(self.server.url, {})
        async with (
            httpx2.AsyncClient(
                headers=self.server.headers,
                timeout=httpx2.Timeout(30, read=None),
                proxy=str(way["proxy"]) if "proxy" in way else None,
                verify=way.get("ssl", True),
                trust_env=False,
                event_hooks={"response": [note_refusal]},
            ) as http,
            streamable_http_client(
                self.server.url,
                http_client=http,
                max_sse_event_size=_MAX_EVENT_BYTES,
                keep_open_on_network_error=True,
            ) as streams,
        ):
            yield streams


def _terminate(log_pipe: int) -> None:
    """The SDK keeps a server's process to itself, so it is known by its standard error."""
    for pid in children(os.getpid()):
        with suppress(OSError):
            if os.path.samestat(Path(f"/proc/{pid}/fd/2").stat(), os.fstat(log_pipe)):
                os.killpg(pid, signal.SIGTERM)


def _innermost(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return (str(error) or describe(error)).rstrip(".")
