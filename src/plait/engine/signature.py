"""Describes a typed Python function to a model, and checks what the model sends it."""

import inspect
from collections.abc import Callable
from functools import partial
from pathlib import PurePath
from typing import Any, get_type_hints

import msgspec

from plait.engine.tool import BadArguments
from plait.models.messages import Json, ToolSpec


class Signature:
    def __init__(self, function: Callable[..., Any], *, skip: int = 0) -> None:
        """`skip` is how many leading parameters the caller fills, not the model."""
        inner = function.func if isinstance(function, partial) else function
        self.name: str = getattr(inner, "__name__", type(inner).__name__)
        self.description, notes = _read_docstring(inspect.getdoc(inner) or "")
        routine = inner if inspect.isroutine(inner) else type(inner).__call__
        hints = get_type_hints(routine, include_extras=True)
        bound = function.keywords if isinstance(function, partial) else {}
        parameters = [
            parameter
            for parameter in list(inspect.signature(function).parameters.values())[skip:]
            if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
            and parameter.name not in bound
        ]
        self.positional = [each.name for each in parameters if each.kind is each.POSITIONAL_ONLY]
        fields = [_field(each, hints.get(each.name, Any)) for each in parameters]
        self._shape = msgspec.defstruct(
            "Arguments", fields, kw_only=True, forbid_unknown_fields=True
        )
        self.parameters = schema_of(self._shape)
        self.parameters.pop("title")
        for name, schema in self.parameters["properties"].items():
            if name in notes:
                schema.setdefault("description", notes[name])
        self.main = parameters[0].name if parameters else None

    def spec(self, name: str, description: str = "") -> ToolSpec:
        return ToolSpec(name, description or self.description, self.parameters, self.main)

    def parse(self, arguments: Json) -> Json:
        try:
            return msgspec.structs.asdict(convert(arguments, self._shape))
        except msgspec.ValidationError as error:
            raise BadArguments(f"The arguments are wrong: {error}.") from None


def schema_of(shape: Any) -> Json:
    """The JSON Schema of a dataclass, a msgspec or Pydantic model, or any plain type."""
    definitions: Json = {}

    def of_other(custom: Any) -> Json:
        if issubclass(custom, PurePath):
            return {"type": "string"}
        if not hasattr(custom, "model_json_schema"):
            raise TypeError(f"JSON cannot describe the type {custom.__name__}")
        schema: Json = custom.model_json_schema()
        definitions.update(schema.pop("$defs", {}))
        return schema

    schema = msgspec.json.schema(shape, schema_hook=of_other)
    definitions |= schema.pop("$defs", {})
    if reference := schema.pop("$ref", None):
        name = reference.rpartition("/")[2]
        schema = dict(definitions[name])
        if f'"{reference}"'.encode() not in msgspec.json.encode(definitions):
            del definitions[name]
    return schema | {"$defs": definitions} if definitions else schema


def convert(value: Any, shape: Any) -> Any:
    """Parsed JSON as an instance of `shape`. Raises `msgspec.ValidationError`."""
    return msgspec.convert(value, shape, strict=False, dec_hook=_build_other)


def _build_other(custom: Any, value: Any) -> Any:
    return custom.model_validate(value) if hasattr(custom, "model_validate") else custom(value)


def _field(parameter: inspect.Parameter, hint: Any) -> Any:
    if parameter.default is parameter.empty:
        return parameter.name, hint
    # A factory keeps the default out of the schema, where it might show a path or a secret.
    return parameter.name, hint, msgspec.field(default_factory=lambda: parameter.default)


def _read_docstring(text: str) -> tuple[str, dict[str, str]]:
    if "\n" not in text:
        return text, {}
    import docstring_parser

    parsed = docstring_parser.parse(text)
    notes = {each.arg_name: each.description for each in parsed.params if each.description}
    return (parsed.description or "").strip(), notes
