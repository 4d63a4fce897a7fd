"""One MCP request. No session is kept, so any server of several can answer the next."""

import re
from functools import cache
from importlib.metadata import version
from typing import Any

import msgspec
from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from msgspec import Struct
from starlette.types import Receive, Scope, Send

from plait.engine.journal import fingerprint
from plait.server.serve.callers import Caller
from plait.server.serve.errors import reject, rejection
from plait.server.serve.order import Order
from plait.server.serve.protocols.shared import attending, waiting_notice
from plait.server.serve.public import RunView
from plait.server.serve.service import Service
from plait.server.serve.shelf import ServedFlow
from plait.support.errors import shorten

_ARGUMENTS = {
    "message": {"type": "string", "description": "What to ask or tell it."},
    "session": {"type": "string", "description": "Calls with the same name share their history."},
}


class _Arguments(Struct, forbid_unknown_fields=True):
    message: str | None = None
    session: str | None = None


async def answer(
    service: Service, caller: Caller, scope: Scope, receive: Receive, send: Send
) -> None:
    flows = {_tool_name(flow.name): flow for flow in service.flows(caller)}

    async def list_tools(ctx: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_tool(name, flow) for name, flow in flows.items()])

    async def call_tool(ctx: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name not in flows:
            raise MCPError(types.INVALID_PARAMS, f"There is no tool '{shorten(params.name)}'.")
        try:
            run = await service.start(caller, _order(flows[params.name], params.arguments or {}))
            async with attending(service, caller, run):
                return _result(await service.wait(caller, run))
        except Exception as error:
            return types.CallToolResult(content=_texts(str(rejection(error))), is_error=True)

    server = Server("plait", version=_version(), on_list_tools=list_tools, on_call_tool=call_tool)
    most = caller.account.max_request_bytes
    manager = StreamableHTTPSessionManager(server, stateless=True, max_request_body_size=most)
    async with manager.run():
        await manager.handle_request(scope, receive, send)


def _tool_name(flow: str) -> str:
    """Clients pass it on to models, whose providers are stricter than MCP."""
    plain = re.sub(r"[^\w-]", "_", flow, flags=re.ASCII)
    return flow if plain == flow and len(flow) <= 64 else f"{plain[:55]}_{fingerprint(flow)[:8]}"


def _tool(name: str, flow: ServedFlow) -> types.Tool:
    schema = {"type": "object", "properties": _ARGUMENTS, "additionalProperties": False}
    return types.Tool(
        name=name,
        title=flow.title or None,
        description=flow.description or f"Runs the flow '{flow.title or flow.name}'.",
        input_schema=schema | {"required": [] if flow.start.message else ["message"]},
    )


def _order(flow: ServedFlow, arguments: dict[str, Any]) -> Order:
    try:
        given = msgspec.convert(arguments, _Arguments)
    except msgspec.ValidationError as error:
        cause = f"The arguments are wrong: {shorten(str(error), 200)}."
        raise reject(400, "malformed", cause) from None
    return Order(flow=flow.name, message=given.message, session=given.session)


def _result(view: RunView) -> types.CallToolResult:
    texts = {
        "done": [view.text],
        "limit": [view.text, f"[This answer is unfinished: the run hit its limit, {view.reason}.]"],
        "waiting": [waiting_notice(view.run)],
        "stopped": [f"Run {view.run} was stopped."],
    }.get(view.status, [view.error or ""])
    fields = ("run", "status", "reason", "error", "text", "data")
    return types.CallToolResult(
        content=_texts(*texts),
        structured_content={name: getattr(view, name) for name in fields},
        is_error=view.status not in ("done", "limit"),
    )


def _texts(*texts: str) -> list[types.ContentBlock]:
    return [types.TextContent(type="text", text=text) for text in texts if text]


@cache
def _version() -> str:
    return version("plait")
