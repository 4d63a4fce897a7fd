"""Lists, adds, removes and tries MCP servers, for a settings page. No result holds a secret."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from plait.models.messages import Json
from plait.support.editing import editing
from plait.support.errors import PlaitError, Problem, Refused
from plait.support.secrets import redact
from plait.tools.mcp.listing import Listed, open_pool
from plait.tools.mcp.servers import (
    Server,
    find_entry,
    read_entry,
    read_file,
    refusal,
    servers_path,
)

_SECONDS_TO_LIST = 30


class ServerSummary(Struct, frozen=True):
    name: str
    transport: Literal["stdio", "http"] | None = None
    """None for an entry that has a `problem`."""
    target: str = ""
    """The program or the host. Arguments and paths are left out, since people put keys in them."""
    variables: list[str] = []
    """The names in its `env` or `headers`."""
    disabled: bool = False
    problem: str | None = None


class Trial(Struct, frozen=True):
    tools: list[Listed] = []
    error: str | None = None


def list_servers() -> list[ServerSummary]:
    """Starts nothing. Raises `Refused` if the file cannot be read."""
    return [_summary(name, entry) for name, entry in read_file().entries.items()]


def add_server(name: str, server: Server) -> ServerSummary:
    """Save `server` as `name`, in place of any earlier one."""
    if not name.strip() or not name.isprintable():
        raise Refused(Problem("A server needs a name.", "Give it a short one, such as git."))
    entry = msgspec.to_builtins(server)
    read_entry(name, entry)
    with _editing() as entries:
        entries[name] = entry
    return _summary(name, entry)


def remove_server(name: str) -> None:
    with _editing() as entries:
        find_entry(name, entries)
        del entries[name]


async def try_server(name: str) -> Trial:
    """Start or reach the server afresh, list its tools, and let it go."""
    pool = await open_pool(private=True)
    try:
        return Trial(await pool.list_tools(name, _SECONDS_TO_LIST))
    except PlaitError as error:
        return Trial(error=redact(str(error)))
    finally:
        await pool.close()


def _summary(name: str, entry: Any) -> ServerSummary:
    try:
        server = read_entry(name, entry)
        host = urlsplit(server.url).netloc.rpartition("@")[2]
    except Refused as error:
        return ServerSummary(name, problem=str(error))
    except ValueError:
        return ServerSummary(name, problem="Its 'url' is not a web address.")
    if server.url:
        return ServerSummary(name, "http", host, list(server.headers), server.disabled)
    program = server.command.partition(" ")[0]
    return ServerSummary(name, "stdio", program, list(server.env), server.disabled)


@contextmanager
def _editing() -> Iterator[Json]:
    with editing(servers_path(), private=True) as draft:
        file = read_file()
        if file.has_comments:
            raise refusal("Saving would lose the file's comments.", "Edit it by hand.")
        yield file.entries
        draft.text = json.dumps(file.data, indent=2, ensure_ascii=False) + "\n"
