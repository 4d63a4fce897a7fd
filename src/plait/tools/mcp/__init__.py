"""The tools of an MCP server."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Any

from msgspec import Meta

from plait.engine import Call, Context, Inputs, Options, Output, Tool, ToolOutput
from plait.flow.check import Check
from plait.flow.node import Effect, setting
from plait.models.messages import Json, ToolSpec
from plait.support.errors import PlaitError, shorten, suggest
from plait.support.jsontext import NotJson, decode
from plait.tools.base import ToolNode
from plait.tools.mcp.listing import Listed, open_pool
from plait.tools.mcp.servers import find_server, servers_path
from plait.tools.readiness import reporting
from plait.tools.wiring import as_value, call_as_step, keep_to_steps

_NOT_TEXT = ("integer", "number", "boolean", "array", "object")


class Mcp(ToolNode):
    """Offers the tools of an MCP server that you have set up in mcp.json."""

    kind = "mcp"
    title = "MCP server"
    icon = "plug"

    server: Annotated[str, setting("The server's name in $PLAIT_HOME/mcp.json.")] = ""
    only: Annotated[list[str], setting("The tools to offer; all, if empty. A step names one.")] = []
    arguments: Annotated[
        dict[str, Any],
        setting("For a step: fixed arguments. The incoming text gives the rest.", editor="json"),
    ] = {}
    timeout: Annotated[
        float, Meta(gt=0, le=86_400), setting("Seconds that a call may take.", advanced=True)
    ] = 60

    def effects(self) -> frozenset[Effect]:
        """Only a running server can say which of its tools just read."""
        return frozenset(("read", "write"))

    def check(self, check: Check) -> None:
        keep_to_steps(check, arguments=self.arguments)
        graph, node_id = check.graph, check.node_id
        if (graph.wires_into(node_id) or node_id in graph.owners) and len(self.only) != 1:
            check.error("A step calls one of the server's tools.", "Name it in 'only'.", "only")

    def check_setup(self, check: Check, options: Options) -> None:
        if not self.server:
            return check.error("'server' is missing.", f"Name one from {servers_path()}.")
        with reporting(check, "server"):
            server = find_server(self.server)
            command, folder = server.command, server.folder
            if command and not folder.is_dir():
                message = f"The MCP server '{self.server}' starts in {folder}, which is no folder."
                return check.error(message, f"Correct its 'cwd' in {servers_path()}.", "server")
            program = str(folder / command) if "/" in command else command
            if command and not shutil.which(program, path=server.env.get("PATH")):
                missing = shorten(command.partition(" ")[0])
                if " " in command and shutil.which(missing):
                    message = f"The command of the MCP server '{self.server}' has arguments in it."
                    return check.error(message, "Move them to 'args'.", "server")
                message = f"The MCP server '{self.server}' needs the program '{missing}'."
                check.error(
                    message, f"Install it, or put its full path in {servers_path()}.", "server"
                )
        return None

    async def offer(self, ctx: Context, node_id: str) -> Sequence[Tool]:
        return [self._as_tool(each, node_id) for each in await self._listing(ctx, node_id)]

    async def run(self, ctx: Context, inputs: Inputs) -> Output:
        (listed,) = await self._listing(ctx, ctx.node_id)
        arguments = _arguments_from(inputs.text, listed, self.arguments) | self.arguments
        return await call_as_step(ctx, self._as_tool(listed, ctx.node_id), arguments)

    async def _listing(self, ctx: Context, node_id: str) -> list[Listed]:
        async def list_tools() -> list[Listed]:
            pool = await open_pool()
            tools = {each.name: each for each in await pool.list_tools(self.server, self.timeout)}
            for name in self.only:
                if name not in tools:
                    cause = f"The MCP server '{self.server}' has no tool '{shorten(name)}'."
                    raise PlaitError(f"{cause} {suggest(name, tools)}")
            return [tools[name] for name in dict.fromkeys(self.only or tools)]

        given = self.server, self.only
        return await ctx.step(f"listing/{node_id}", list_tools, list[Listed], given)

    def _as_tool(self, listed: Listed, node_id: str) -> Tool:
        async def run(call: Call) -> ToolOutput:
            pool = await open_pool()
            return await pool.call(self.server, listed.name, call.arguments, self.timeout)

        name = f"{node_id}_{listed.name}"
        description = "\n".join(filter(None, (listed.description, self.description)))
        return Tool(
            spec=ToolSpec(name, description, listed.parameters, listed.main_argument()),
            run=run,
            effects=frozenset(("read",) if listed.read_only else ("write",)),
            repeatable=listed.read_only,
            ask=self.ask,
        )


def _arguments_from(text: str, tool: Listed, fixed: Json) -> Json:
    """A JSON object of the tool's arguments stands for them; other text is the main argument."""
    if not (main := tool.main_argument(fixed)):
        return {}
    properties = tool.parameters["properties"]
    with suppress(NotJson):
        value = decode(text)
        if isinstance(value, dict) and value.keys() <= properties.keys():
            return value
        schema = properties.get(main)
        if isinstance(schema, dict) and schema.get("type") in _NOT_TEXT:
            return {main: value}
    return {main: as_value(text)}
