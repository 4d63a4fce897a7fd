"""A server's tool as the journal keeps it, and the way to the SDK for code that may not need it."""

from importlib import import_module
from typing import TYPE_CHECKING

from msgspec import Struct

from plait.models.messages import Json
from plait.support.threads import in_thread

if TYPE_CHECKING:
    from plait.tools.mcp.pool import Pool


class Listed(Struct, frozen=True):
    name: str
    description: str
    parameters: Json
    read_only: bool

    def main_argument(self, given: Json | None = None) -> str | None:
        """The argument that plain text fills: the first one needed, of those not `given`."""
        names = (*self.parameters.get("required", ()), *self.parameters["properties"])
        return next((name for name in names if name not in (given or ())), None)


async def open_pool(*, private: bool = False) -> "Pool":
    """Imports the SDK beside the event loop. Whoever asks for a `private` pool must close it."""
    await in_thread(import_module, "plait.tools.mcp.pool")
    from plait.tools.mcp.pool import Pool, shared_pool

    return Pool() if private else await shared_pool()
