"""Resources that runs share, such as connection pools, and that end with their event loop."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")

_held: dict[tuple[asyncio.AbstractEventLoop, Hashable], tuple[Any, AsyncGenerator[None, None]]] = {}


async def shared(key: Hashable, create: Callable[[], T], close: Callable[[T], Awaitable[Any]]) -> T:
    """The running loop's one resource under `key`. It is closed when the loop shuts down."""
    slot = (asyncio.get_running_loop(), key)
    if slot not in _held:
        resource = create()

        # A loop's only shutdown hook is that it closes suspended asynchronous generators.
        async def keep() -> AsyncGenerator[None, None]:
            try:
                yield
            finally:
                del _held[slot]
                await close(resource)

        keeper = keep()
        _held[slot] = resource, keeper
        await anext(keeper)
    found: T = _held[slot][0]
    return found
