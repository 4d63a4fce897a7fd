"""The server's life: it listens, keeps its flows and runs up to date, and drains."""

import asyncio
import os
import signal
import socket
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import uvicorn

from plait.api.options import RunOptions
from plait.server.serve.app import build_app
from plait.server.serve.errors import log_error
from plait.server.serve.logs import adopt_libraries, log
from plait.server.serve.runner import Runner
from plait.server.serve.scheduling import Clock
from plait.server.serve.service import Service
from plait.server.serve.shelf import Shelf
from plait.server.serve.transport import PATIENCE_SECONDS
from plait.store import shelves
from plait.store.accounts import list_accounts
from plait.store.database import StoreError, database
from plait.support.errors import Problem, Refused

_RELOAD_SECONDS = 0.5
_TICK_SECONDS = 0.25
_RECOVER_SECONDS = 2
_LAST_WORDS_SECONDS = 2
_BACKLOG = 2048


async def serve(
    folder: Path,
    host: str,
    port: int,
    grants: RunOptions,
    drain: float,
    announce: Callable[[str], None],
    runner: Runner | None = None,
    clock_for: Callable[[Service], Clock] = Clock,
) -> None:
    """Until SIGTERM or Ctrl-C. A second one cuts the draining short."""
    service = Service(folder, grants, runner or Runner())
    has_accounts = bool(list_accounts(database()))
    listener = _listen(host, port)
    adopt_libraries()
    allow_many_files()
    service.shelf.refresh()
    if service.shelf.problems and not service.shelf.flows:
        raise Refused(*(each for found in service.shelf.problems.values() for each in found))
    if not service.shelf.flows:
        log("no_flows", "warning", remedy=f"Put one in {folder}. Subfolders are not served.")
    if not has_accounts:
        log("no_accounts", "warning", remedy="Add one with `plait accounts add NAME`.")
    clock = clock_for(service)
    service.background += [
        partial(_every, _RELOAD_SECONDS, service, _restocking(service.shelf)),
        partial(_every, _TICK_SECONDS, service, clock.tick),
        partial(_every, _RECOVER_SECONDS, service, service.runner.recover),
    ]
    await _Server(service, drain, announce).serve([listener])


def _restocking(shelf: Shelf) -> Callable[[], Awaitable[None]]:
    """A chore that reads the folder again, and keeps the store told of what is served."""
    noted: list[str] | None = None

    def note() -> None:
        nonlocal noted
        if (names := sorted(shelf.flows)) != noted:
            shelves.note_served(database(), shelf.folder, names)
            noted = names

    async def restock() -> None:
        await asyncio.to_thread(shelf.refresh)
        note()

    with suppress(StoreError):  # The chore tries again, and logs it.
        note()
    return restock


async def _every(seconds: float, service: Service, chore: Callable[[], Awaitable[None]]) -> None:
    fault = ""
    while not service.draining:
        try:
            await chore()
            fault = ""
        except Exception as error:
            if repr(error) != fault:  # It is logged once, not at every try.
                log_error(error)
            fault = repr(error)
        await asyncio.sleep(seconds)


async def _logging_faults(chore: Callable[[], Awaitable[None]]) -> None:
    try:
        await chore()
    except Exception as error:
        log_error(error)


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0][0]
        listener = socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except (OSError, UnicodeError) as error:
        number = getattr(error, "errno", None) or 0
        cause = os.strerror(number) if number > 0 else "there is no such host"
        remedy = "Choose another --host or --port."
        raise Refused(Problem(f"Cannot listen on {host}:{port}: {cause}.", remedy)) from None
    # Connections inherit these. A reader that has vanished is then dropped by the system.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    if hasattr(socket, "TCP_USER_TIMEOUT"):
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, PATIENCE_SECONDS * 1000)
    return listener


def allow_many_files() -> None:
    """A streaming run holds two connections, and the usual soft limit is 1,024 files or fewer."""
    with suppress(ImportError, ValueError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        most = 65_536 if hard == resource.RLIM_INFINITY else min(hard, 65_536)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, most), hard))


class _Server(uvicorn.Server):
    def __init__(self, service: Service, drain: float, announce: Callable[[str], None]) -> None:
        options = uvicorn.Config(
            build_app(service),
            http="h11",  # It bounds the size of a request's head, which httptools does not.
            ws="none",
            lifespan="off",
            log_config=None,
            proxy_headers=False,
            access_log=False,
            server_header=False,
            backlog=_BACKLOG,
            timeout_keep_alive=75,  # Longer than proxies keep theirs, so they close first.
        )
        super().__init__(options)
        self._service = service
        self._drain = drain
        self._announce = announce
        self._hurry = asyncio.Event()
        self._chores: list[asyncio.Task[None]] = []

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        loop = asyncio.get_running_loop()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(self._on_signal))
        yield

    def _on_signal(self) -> None:
        if self.should_exit:
            self._hurry.set()
        self.should_exit = self._service.draining = True

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        self._chores = [
            asyncio.create_task(_logging_faults(chore)) for chore in self._service.background
        ]
        await super().startup(sockets)
        host, port, *_ = self.servers[0].sockets[0].getsockname()
        address = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        log("serving", address=address, flows=sorted(self._service.shelf.flows))
        self._announce(address)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """It listens to the last, so that callers can still follow, read and stop their runs."""
        log("draining", seconds=self._drain)
        ends = [asyncio.create_task(each) for each in (self._finish(), self._hurry.wait())]
        await asyncio.wait(ends, timeout=self._drain, return_when=asyncio.FIRST_COMPLETED)
        self._service.closed = True
        await self._service.runner.suspend()
        for server in self.servers:
            server.close()
        if requests := self.server_state.tasks:
            await asyncio.wait(requests, timeout=_LAST_WORDS_SECONDS)
        for task in (tasks := [*ends, *self._chores]):
            task.cancel()
        await asyncio.wait(tasks)
        log("stopped")

    async def _finish(self) -> None:
        await self._service.runner.finish()
        if requests := self.server_state.tasks:  # Such as relayed calls, which are not runs.
            await asyncio.wait(requests)
