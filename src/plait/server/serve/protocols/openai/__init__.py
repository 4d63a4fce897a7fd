"""The OpenAI-compatible endpoint: flows as models, and the models that the relay lends."""

from collections.abc import Awaitable, Callable

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from plait.engine.credits import is_metered
from plait.models.messages import Json
from plait.models.providers import RELAY
from plait.server.responses import json_response
from plait.server.serve.callers import Caller
from plait.server.serve.protocols.openai.errors import ChatError, as_chat_error, unknown_model
from plait.server.serve.protocols.openai.flows import complete_with_flow
from plait.server.serve.protocols.openai.lent import complete_with_lent, describe_lent
from plait.server.serve.protocols.openai.lent_request import LentRequest
from plait.server.serve.protocols.openai.request import Addressed, ChatRequest
from plait.server.serve.protocols.shared import parse_json
from plait.server.serve.relay.lending import lent_models
from plait.server.serve.service import Service
from plait.server.serve.transport import read_body

_Handler = Callable[[Service, Caller, Request], Awaitable[Response]]


def routes(service: Service) -> list[Route]:
    def route(method: str, path: str, handler: _Handler) -> Route:
        async def endpoint(request: Request) -> Response:
            try:
                return await handler(service, service.authenticate(request.headers), request)
            except Exception as error:
                return as_chat_error(error).response()

        return Route(path, endpoint, methods=method.split())

    return [
        route("POST", "/v1/chat/completions", _complete),
        route("GET", "/v1/models", _list_models),
        route("GET", "/v1/models/{model:path}", _read_model),
        route("GET POST PUT PATCH DELETE", "/v1/{rest:path}", _unrouted),
    ]


async def _complete(service: Service, caller: Caller, request: Request) -> Response:
    body = await read_body(request, caller)
    if parse_json(body, Addressed).model.startswith(f"{RELAY}/"):
        return await complete_with_lent(service, caller, request, parse_json(body, LentRequest))
    return await complete_with_flow(service, caller, request, parse_json(body, ChatRequest))


async def _list_models(service: Service, caller: Caller, request: Request) -> Response:
    return json_response({"object": "list", "data": await _models(service, caller)})


async def _read_model(service: Service, caller: Caller, request: Request) -> Response:
    name = request.path_params["model"]
    for model in await _models(service, caller):
        if model["id"] == name:
            return json_response(model)
    raise unknown_model(name)


async def _unrouted(service: Service, caller: Caller, request: Request) -> Response:
    message = "This server answers POST /v1/chat/completions and GET /v1/models."
    raise ChatError(404, message, "unknown_url")


async def _models(service: Service, caller: Caller) -> list[Json]:
    models: list[Json] = [
        {"id": f.name, "created": int(f.loaded), "name": f.title, "description": f.description}
        for f in service.flows(caller)
    ]
    if is_metered(caller.account.name):
        models += map(describe_lent, await lent_models())
    return [{"object": "model", "owned_by": "plait", "created": 0} | each for each in models]
