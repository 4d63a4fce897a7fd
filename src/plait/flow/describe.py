"""The catalogue as data, for `plait nodes`, editors and the studio."""

import inspect
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, get_args

import msgspec
from msgspec import Struct

from plait.flow.catalogue import find_type, type_names
from plait.flow.file import FlowFile
from plait.flow.node import Effect, Group, Node, Role
from plait.flow.ports import InPort, OutPort
from plait.support.errors import PlaitError

Json = dict[str, Any]


class NodeType(Struct):
    type: str
    title: str
    group: Group
    icon: str
    role: Role
    summary: str
    inputs: tuple[InPort, ...]
    outputs: tuple[OutPort, ...]
    effects: list[Effect]
    """With default settings."""
    settings: Json
    """A JSON Schema with no references."""


def node_types() -> list[NodeType]:
    found = []
    for name in type_names():
        with suppress(PlaitError):  # A broken plug-in is reported by the flows that use it.
            if node_type := find_type(name):
                found.append(_describe(node_type))
    return sorted(found, key=lambda each: get_args(Group).index(each.group))


def summary_with_effects(node: NodeType) -> str:
    return f"{node.summary} Effects: {', '.join(node.effects)}." if node.effects else node.summary


def setting_rows(owner: Json, prefix: str = "") -> Iterator[tuple[str, str, str]]:
    """The name, values and meaning of each setting in a schema, and of the settings inside it."""
    for name, schema in owner.get("properties", {}).items():
        facts = ["required"] if name in owner.get("required", ()) else []
        yield prefix + name, "; ".join(facts + _value_facts(schema)), schema.get("description", "")
        for option in schema.get("anyOf", [schema]):
            yield from setting_rows(option, f"{prefix}{name}.")
            yield from setting_rows(option.get("additionalProperties") or {}, f"{prefix}{name}.*.")


def _value_facts(schema: Json) -> list[str]:
    """Choices, range and default."""
    facts = []
    for option in schema.get("anyOf", [schema]):
        if "enum" in option:
            facts.append(", ".join(option["enum"]))
        if "minimum" in option and "maximum" in option:
            facts.append(f"{option['minimum']} to {option['maximum']}")
    if (default := schema.get("default")) not in (None, "", [], {}):
        shown = default if isinstance(default, str) else msgspec.json.encode(default).decode()
        facts.append(f"default: {shown}")
    return facts


def flow_schema() -> Json:
    """A JSON Schema of the flow file, so that editors can complete and check one."""
    types = node_types()
    schema = _schema_of(FlowFile)
    schema["properties"]["nodes"]["additionalProperties"] = {
        "type": "object",
        "required": ["type"],
        "properties": {"type": {"enum": [each.type for each in types]}},
        "allOf": [
            {
                "if": {"properties": {"type": {"const": each.type}}, "required": ["type"]},
                "then": each.settings | {"properties": {"type": {}, **each.settings["properties"]}},
            }
            for each in types
        ],
    }
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def _describe(node: type[Node]) -> NodeType:
    required = {field.name: "" for field in msgspec.structs.fields(node) if field.required}
    return NodeType(
        type=node.kind,
        title=node.title,
        group=node.group,
        icon=node.icon,
        role=node.role,
        summary=" ".join((inspect.getdoc(node) or "").split()),
        inputs=node.inputs,
        outputs=node.outputs,
        effects=[effect for effect in get_args(Effect) if effect in node(**required).effects()],
        settings=_schema_of(node),
    )


def _schema_of(struct: type) -> Json:
    (root,), parts = msgspec.json.schema_components([struct], ref_template="{name}")

    def inline(schema: Any) -> Any:
        if isinstance(schema, list):
            return [inline(item) for item in schema]
        if not isinstance(schema, dict):
            return schema
        own = {key: inline(value) for key, value in schema.items() if key != "$ref"}
        return inline(parts[schema["$ref"]]) | own if "$ref" in schema else own

    inlined: Json = inline(root)
    return inlined
