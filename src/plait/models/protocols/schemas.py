"""Rewrites JSON Schemas into the subsets that providers accept."""

from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

from plait.models.messages import Json

_MOST_NODES = 5000
_MOST_DEPTH = 32

_MAPS = ("properties", "patternProperties", "dependentSchemas")
_UNIONS = ("anyOf", "oneOf", "allOf")
_CHILDREN = (
    *_UNIONS,
    *("items", "prefixItems", "contains", "additionalProperties", "propertyNames"),
    *("not", "if", "then", "else", "unevaluatedProperties", "unevaluatedItems"),
)
_BOOKKEEPING = ("$ref", "$defs", "definitions", "$schema", "$id", "$comment", "discriminator")
_SHAPE = ("type", "properties", "required", "items", "anyOf", "enum", "const", "description")


def tool_parameters(schema: Json) -> Json:
    """A plain object with no references, which is what every provider takes for a tool."""
    root = without_references(schema)
    properties = root.get("properties", {})
    required = list(root.get("required", ()))
    for union in _UNIONS:
        for option in root.pop(union, ()):
            if isinstance(option, dict):
                properties = {**option.get("properties", {}), **properties}
                required += option.get("required", ()) if union == "allOf" else ()
    root = {key: value for key, value in root.items() if key not in ("not", "enum", "required")}
    root |= {"type": "object", "properties": properties}
    return root | {"required": list(dict.fromkeys(required))} if required else root


def without_references(schema: Json) -> Json:
    """Each `$ref` is replaced by its target. Where that would never end, anything is allowed."""
    nodes = 0

    def expand(node: Json, path: tuple[str, ...], depth: int) -> Json:
        nonlocal nodes
        nodes += 1
        if depth > _MOST_DEPTH:
            return {}
        rest = {key: value for key, value in node.items() if _is_worth_sending(key, value)}
        rest = _map_children(rest, lambda child: expand(child, path, depth + 1))
        if isinstance(reference := node.get("$ref"), str):
            target = _resolve(schema, reference)
            if reference in path or nodes > _MOST_NODES:
                target = {"type": target["type"]} if "type" in target else {}
            rest = expand(target, (*path, reference), depth + 1) | rest
        if "array" in _types(rest):
            rest.setdefault("items", {})  # OpenAI and Gemini reject an array without.
        return rest

    return expand(schema, ("#",), 0)


def strict(schema: Json, *, optional: int = 0, keep: tuple[str, ...] = ()) -> Json | None:
    """`schema` as constrained decoding needs it, or None if that would bar a valid shape.

    Objects are closed, and at most `optional` properties may be left out. Limits that are not in
    `keep` are dropped, since answers are checked against the real schema afterwards.
    """

    def close(node: Json) -> Json:
        nonlocal optional
        if "oneOf" in node and "anyOf" not in node:
            node = node | {"anyOf": node["oneOf"]}
        is_typed = any(key in node for key in ("type", "anyOf", "enum", "const"))
        if not is_typed or any(key in node for key in ("allOf", "prefixItems", "if", *_MAPS[1:])):
            raise _OpenEnded
        extras = node.get("additionalProperties", not node.get("properties"))
        node = {key: value for key, value in node.items() if key in _SHAPE or key in keep}
        if "object" in _types(node):
            names, required = set(node.get("properties", ())), set(node.get("required", ()))
            optional -= len(names - required)
            if extras is not False or optional < 0 or required - names or "anyOf" in node:
                raise _OpenEnded
            node["additionalProperties"] = False
        children = [*node.get("properties", {}).values(), node.get("items", {})]
        if not all(isinstance(child, dict) for child in children):
            raise _OpenEnded
        return _map_children(node, close)

    try:
        return close(without_references(schema))
    except _OpenEnded:
        return None


def openai_format(schema: Json) -> Json | None:
    """The named schema of both of OpenAI's protocols. Its root must be an object."""
    plain = without_references(schema)
    if plain.get("type") != "object" or any(union in plain for union in _UNIONS):
        return None
    closed = strict(schema, keep=("minimum", "maximum", "minItems", "maxItems"))
    return {"name": "answer", "schema": closed or plain, "strict": closed is not None}


class _OpenEnded(Exception):
    pass


def _is_worth_sending(key: str, value: Any) -> bool:
    """Tool servers write some keywords in old or wrong forms, such as `required: true`."""
    if key == "required" or key in _UNIONS:
        kind = str if key == "required" else dict | bool
        return isinstance(value, list) and all(isinstance(item, kind) for item in value)
    return isinstance(value, dict) if key in _MAPS else key not in _BOOKKEEPING


def _types(node: Json) -> list[Any]:
    return kinds if isinstance(kinds := node.get("type"), list) else [kinds]


def _map_children(node: Json, change: Callable[[Json], Json]) -> Json:
    """Only schemas are visited, so a property named `$ref`, or a default, stays as it is."""

    def visit(value: Any) -> Any:
        if isinstance(value, list):
            return [visit(item) for item in value]
        return change(value) if isinstance(value, dict) else value

    changed = dict(node)
    for key, value in node.items():
        if key in _CHILDREN:
            changed[key] = visit(value)
        elif key in _MAPS:
            changed[key] = {name: visit(child) for name, child in value.items()}
    return changed


def _resolve(root: Json, reference: str) -> Json:
    """The target of a JSON pointer within `root`. Nothing is ever fetched."""
    start, *steps = unquote(reference).split("/")
    node: Any = root if start == "#" else {}
    for step in steps:
        if isinstance(node, list):
            node = {str(index): item for index, item in enumerate(node)}
        step = step.replace("~1", "/").replace("~0", "~")
        node = node.get(step) if isinstance(node, dict) else None
    return node if isinstance(node, dict) else {}
