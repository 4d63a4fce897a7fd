"""Flows as MCP tools, over Streamable HTTP. The SDK is slow to import, so it waits to be used."""

from importlib import import_module

from starlette.requests import Request
from starlette.routing import Route
from starlette.types import Message, Receive, Scope, Send

from plait.server.responses import json_response
from plait.server.serve.errors import reject, rejection
from plait.server.serve.service import Service
from plait.server.serve.transport import read_body
from plait.support.threads import in_thread

_TOOLS = f"{__name__}.tools"
_INVALID_REQUEST, _INTERNAL_ERROR = -32600, -32603


def routes(service: Service) -> list[Route]:
    return [Route("/mcp", _Endpoint(service))]


class _Endpoint:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._is_loaded = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        try:
            caller = self._service.authenticate(request.headers)
            _check_media_type(request)
            unread = [await read_body(request, caller)]
        except Exception as error:
            told = rejection(error)
            code = _INTERNAL_ERROR if told.status >= 500 else _INVALID_REQUEST
            body = {"jsonrpc": "2.0", "id": None, "error": {"code": code, "message": str(told)}}
            return await json_response(body, told.status, told.headers)(scope, receive, send)

        async def receive_again() -> Message:
            return {"type": "http.request", "body": unread.pop()} if unread else await receive()

        if not self._is_loaded:
            await in_thread(import_module, _TOOLS)
            self._is_loaded = True
        from plait.server.serve.protocols.mcp.tools import answer

        return await answer(self._service, caller, scope, receive_again, send)


def _check_media_type(request: Request) -> None:
    """The SDK would refuse it in plain text, which an MCP client cannot read."""
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if request.method == "POST" and media_type != "application/json":
        remedy = "Send the header 'Content-Type: application/json'."
        raise reject(415, "malformed", "The request is not marked as JSON.", remedy)
