"""The servers that are running, shared by all runs, and the requests that are sent to them."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from mcp import Client
from mcp.shared.exceptions import ConnectionClosedError, MCPError, SessionNotFoundError
from pydantic import ValidationError

from plait.engine import ToolOutput
from plait.models.messages import Json
from plait.support.errors import PlaitError
from plait.support.lifetime import shared
from plait.tools.mcp.connection import Connection
from plait.tools.mcp.content import as_listing, as_output
from plait.tools.mcp.listing import Listed
from plait.tools.mcp.servers import Server, find_server

T = TypeVar("T")

MAX_TOOLS = 1_000


class Pool:
    def __init__(self) -> None:
        self._current: dict[str, Connection] = {}
        self._unfinished: set[Connection] = set()

    async def list_tools(self, name: str, timeout: float) -> list[Listed]:
        async def every_page(client: Client) -> list[Listed]:
            tools: dict[str, Listed] = {}
            cursor = None
            for _ in range(MAX_TOOLS):
                page = await client.list_tools(cursor=cursor)
                tools |= {tool.name: as_listing(tool) for tool in page.tools}
                if len(tools) > MAX_TOOLS:
                    break
                if not (cursor := page.next_cursor):
                    return list(tools.values())
            raise PlaitError(f"The MCP server '{name}' lists over {MAX_TOOLS:,} tools or pages.")

        return await self._ask(name, every_page, timeout)

    async def call(self, name: str, tool: str, arguments: Json, timeout: float) -> ToolOutput:
        result = await self._ask(name, lambda client: client.call_tool(tool, arguments), timeout)
        return as_output(result)

    async def close(self) -> None:
        connections = list(self._unfinished)
        for connection in connections:
            connection.close()
        await asyncio.gather(*(each.task for each in connections), return_exceptions=True)

    async def _ask(
        self,
        name: str,
        send: Callable[[Client], Awaitable[T]],
        timeout: float,
        *,
        again: bool = True,
    ) -> T:
        connection = self._connection(name, find_server(name))
        client = await connection.client()
        try:
            async with asyncio.timeout(timeout):
                return await send(client)
        except asyncio.CancelledError:
            connection.may_be_busy = True
            raise
        except TimeoutError:
            connection.may_be_busy = True
            cause = f"did not answer within {timeout:g} seconds. It may still have acted."
        except SessionNotFoundError:
            connection.close()
            if again:  # It was restarted, and has not acted on this request.
                return await self._ask(name, send, timeout, again=False)
            cause = "keeps forgetting its session."
        except ConnectionClosedError:
            connection.close()
            raise connection.error(
                "stopped before it answered, and may have acted. The next call connects afresh."
            ) from None
        except MCPError as error:
            cause = f"answered with an error: {error.message}"
        except ValidationError:
            cause = "sent an answer that is not valid MCP."
        raise PlaitError(f"The MCP server '{name}' {cause}")

    def _connection(self, name: str, server: Server) -> Connection:
        if known := self._current.get(name):
            if known.is_alive and known.server == server:
                return known
            known.close()
        fresh = self._current[name] = Connection(name, server)
        self._unfinished.add(fresh)
        fresh.task.add_done_callback(lambda _: self._unfinished.discard(fresh))
        return fresh


async def shared_pool() -> Pool:
    return await shared("mcp", Pool, Pool.close)
