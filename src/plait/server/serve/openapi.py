"""The OpenAPI document, made from the routes' own signatures."""

import inspect
from collections.abc import AsyncGenerator, Callable
from functools import cache
from importlib.metadata import version
from typing import Any, get_origin

import msgspec

from plait.server.endpoints import Route
from plait.server.serve import account_routes, run_routes, webhooks
from plait.server.serve.api import Error
from plait.server.serve.public import PublicEvent

Json = dict[str, Any]

_REFERENCE = "#/components/schemas/{name}"


@cache
def document() -> Json:
    components: Json = {}

    def schema_of(shape: Any) -> Json:
        [schema], found = msgspec.json.schema_components(
            [shape], schema_hook=lambda _: {"description": "Any value."}, ref_template=_REFERENCE
        )
        components.update(found)
        return schema

    def fields_of(shape: type) -> Json:
        schema_of(shape)
        return dict(components.pop(shape.__name__))

    def operation(handler: Callable[..., Any], status: str, media: str, shape: Any) -> Json:
        summary, _, description = (inspect.getdoc(handler) or "").partition("\n\n")
        failure = {"application/json": {"schema": schema_of(Error)}}
        return {
            "operationId": handler.__name__,
            "summary": summary,
            "description": description,
            "responses": {
                status: {"description": "Success.", "content": {media: {"schema": shape}}},
                "default": {"description": "`code` says what went wrong.", "content": failure},
            },
        }

    paths: Json = {}
    for route in [*run_routes.routes, *account_routes.routes]:
        if get_origin(route.response) is AsyncGenerator:
            data = {"contentMediaType": "application/json", "contentSchema": schema_of(PublicEvent)}
            event = {"type": "object", "properties": {"data": {"type": "string", **data}}}
            described = operation(route.handler, "200", "text/event-stream", event)
        else:
            answer = schema_of(route.response)
            described = operation(route.handler, "200", "application/json", answer)
        inputs = _inputs(route, fields_of(route.params))
        paths.setdefault(route.path, {})[route.method.lower()] = described | inputs

    accepted = schema_of(webhooks.Accepted)
    hook = operation(webhooks.receive_webhook, "202", "application/json", accepted)
    flow = _parameter("flow", "path", {"type": "string"}, True)
    hook["parameters"] = [flow, *_headers(webhooks.HEADERS, True)]
    hook["requestBody"] = {"content": {"text/plain": {"schema": {"type": "string"}}}}
    paths[webhooks.PATH] = {"post": hook | {"security": []}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Plait", "version": version("plait")},
        "paths": paths,
        "security": [{"key": []}],
        "components": {
            "schemas": components,
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
        },
    }


def _inputs(route: Route, fields: Json) -> Json:
    parameters = _headers(run_routes.HEADERS.get(route.handler, {}), False)
    body: Json = {}
    for name, schema in fields["properties"].items():
        if f"{{{name}}}" in route.path:
            parameters.append(_parameter(name, "path", schema, True))
        elif route.method == "GET":  # A query has no null: the parameter is left out.
            [given] = [each for each in schema.get("anyOf", [schema]) if each["type"] != "null"]
            parameters.append(_parameter(name, "query", given, name in fields["required"]))
        else:
            body[name] = schema
    if not body:
        return {"parameters": parameters}
    required = [name for name in fields["required"] if name in body]
    shape = {"type": "object", "properties": body, "required": required}
    content = {"application/json": {"schema": shape | {"additionalProperties": False}}}
    return {
        "parameters": parameters,
        "requestBody": {"required": bool(required), "content": content},
    }


def _headers(patterns: dict[str, str], required: bool) -> list[Json]:
    return [
        _parameter(name, "header", {"type": "string", "pattern": pattern}, required)
        for name, pattern in patterns.items()
    ]


def _parameter(name: str, place: str, schema: Json, required: bool) -> Json:
    return {"name": name, "in": place, "required": required, "schema": schema}
