"""Puts the studio's routes and its front end together, and serves them."""

import asyncio
import gc
import logging
import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from plait.server.endpoints import Routes, failure
from plait.server.front_end import FRONT_END
from plait.server.guard import Guard, Keys
from plait.server.runs.routes import routes as run_routes
from plait.server.studio import (
    access_routes,
    character_routes,
    chat_routes,
    flow_routes,
    live,
    reuse_routes,
    settings_routes,
)
from plait.server.studio.studio import Studio
from plait.support.errors import Problem

NOT_BUILT = Problem(
    "This copy of Plait lacks the studio's front end, which is built with Node.js.",
    "Install Node.js and then Plait again, or install a wheel. In a checkout, run `make studio`.",
)

_STUDIO_ROUTES = Routes(
    [
        *flow_routes.routes,
        *live.routes,
        *settings_routes.routes,
        *access_routes.routes,
        *chat_routes.routes,
        *character_routes.routes,
        *reuse_routes.routes,
    ]
)
ROUTES = [*_STUDIO_ROUTES, *run_routes]


def is_built() -> bool:
    return (FRONT_END / "index.html").is_file()


def build_app(studio: Studio, keys: Keys) -> ASGIApp:
    routes: list[BaseRoute] = [*_STUDIO_ROUTES.bound_to(studio), *run_routes.bound_to(studio.runs)]
    routes.append(Mount("/", StaticFiles(directory=FRONT_END, html=True)))
    return Guard(Starlette(routes=routes, exception_handlers={HTTPException: _unrouted}), keys)


def _unrouted(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return failure(error.status_code, Problem(f"{error.detail}."))


async def serve(root: Path, listener: socket.socket, keys: Keys, ready: Callable[[], None]) -> None:
    """Until Ctrl-C or SIGTERM, which stop the runs under way."""
    # Reading a large flow makes many objects and no garbage, and collecting took a fifth of it.
    gc.set_threshold(50_000)
    studio = Studio(root)
    await _Server(studio, build_app(studio, keys), ready).serve([listener])


class _Server(uvicorn.Server):
    def __init__(self, studio: Studio, app: ASGIApp, ready: Callable[[], None]) -> None:
        options = uvicorn.Config(
            app, ws="none", lifespan="off", log_config=None, proxy_headers=False, access_log=False
        )
        super().__init__(options)
        self._studio = studio
        self._ready = ready

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Unlike uvicorn's own, this does not raise the signal again: it is the way to quit."""
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self.handle_exit)
        yield

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._ready()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for server in self.servers:
            server.close()
        await self._studio.runs.stop_all()
        self._studio.close()
        if requests := self.server_state.tasks:  # Tabs get a moment to hear how their runs ended.
            await asyncio.wait(requests, timeout=0.3)
        logging.getLogger("uvicorn.error").disabled = True  # It reports each request cut short.
