"""Structured answers: JSON that fits a schema."""

from functools import lru_cache
from itertools import islice
from typing import Any, NoReturn

import msgspec

from plait.engine import Output
from plait.engine.data import as_text
from plait.engine.signature import convert
from plait.support.errors import PlaitError, shorten
from plait.support.jsontext import NotJson, read_json

INSTRUCTION = "Give your final answer as JSON alone, fitting this schema:"
_MOST_ERRORS_TOLD = 5


class Misfit(PlaitError):
    pass


class AnswerShape:
    def __init__(self, schema: Any, python_type: Any = None) -> None:
        if not isinstance(schema, dict):
            raise PlaitError("output_schema must be a JSON Schema: a mapping with a 'type'.")
        self.schema = schema
        self._python_type = python_type
        text = as_text(schema)
        self._validator = _compile(text)
        self.instruction = instruction_for(text)

    def read(self, answer: str) -> Output:
        try:
            data = read_json(answer)
        except NotJson as error:
            raise Misfit(f"it is not JSON ({error}).") from None
        if errors := list(islice(self._validator.iter_errors(data), _MOST_ERRORS_TOLD)):
            raise Misfit(f"{'; '.join(map(_explain, errors))}.")
        if self._python_type:
            try:
                convert(data, self._python_type)
            except msgspec.ValidationError as error:
                raise Misfit(f"{error}.") from None
        fenced = isinstance(data, dict | list) and answer.lstrip()[:1] not in "[{"
        return Output(as_text(data) if fenced else answer.strip(), {"data": data})


def instruction_for(schema: str) -> str:
    return f"{INSTRUCTION}\n{schema}"


@lru_cache(maxsize=256)
def _compile(schema: str) -> Any:
    import jsonschema_rs

    try:
        return jsonschema_rs.validator_for(msgspec.json.decode(schema), retriever=_never_fetch)
    except (ValueError, jsonschema_rs.ReferencingError) as error:
        cause = _explain(error) if hasattr(error, "instance_path") else shorten(str(error), 200)
        raise PlaitError(f"output_schema is not a valid JSON Schema: {cause}.") from None


def _never_fetch(uri: str) -> NoReturn:
    raise ValueError("a $ref may only point inside the schema")


def _explain(error: Any) -> str:
    place = ".".join(map(str, error.instance_path))
    return f"{shorten(error.message, 200)}{f' at {place}' if place else ''}"
