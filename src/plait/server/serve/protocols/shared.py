"""What the protocols have in common."""

import asyncio
from codecs import BOM_UTF8
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TypeVar

import msgspec

from plait.server.serve.callers import Caller
from plait.server.serve.errors import malformed
from plait.server.serve.service import Service

T = TypeVar("T")


def parse_json(body: bytes, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(body.removeprefix(BOM_UTF8), type=kind)
    except (ValueError, RecursionError) as error:
        raise malformed(error) from None


@asynccontextmanager
async def attending(service: Service, caller: Caller, run: str) -> AsyncIterator[None]:
    """Stops the run if its caller leaves, as that is how these protocols' clients say Stop."""
    try:
        yield
    except (asyncio.CancelledError, GeneratorExit):
        if not service.closed and service.read(caller, run).status == "running":
            await asyncio.shield(service.stop(caller, run))  # anyio cancels more than once.
        raise


def waiting_notice(run: str) -> str:
    return f"Run {run} is waiting for approval. Once it goes on, read it at /api/runs/{run}."
