"""Checks a request body against the request types of the provider's official SDK."""

import json
from collections.abc import Iterable, Mapping
from functools import cache
from types import UnionType
from typing import Annotated, Any, Literal, Required, Union, get_args, get_origin

from typing_extensions import get_type_hints, is_typeddict


def check(api, body):
    if api == "gemini":
        return _check_gemini(body)
    if api == "anthropic":
        from anthropic.types.message_create_params import MessageCreateParamsStreaming as Params
    elif api == "openai-chat":
        from openai.types.chat.completion_create_params import (
            CompletionCreateParamsStreaming as Params,
        )
    else:
        from openai.types.responses.response_create_params import (
            ResponseCreateParamsStreaming as Params,
        )
    hints = _hints(Params)
    for key, value in body.items():
        assert key in hints and _fits(value, hints[key]), f"{key}: {value}"
    assert _fits(body, Params), "a required field is missing"
    return None


def _check_gemini(body):
    """These are Pydantic models that forbid unknown fields."""
    from google.genai import types

    shapes = {
        "contents": types.Content,
        "systemInstruction": types.Content,
        "tools": types.Tool,
        "toolConfig": types.ToolConfig,
        "generationConfig": types.GenerateContentConfig,
    }
    assert body["contents"]
    for key, value in body.items():
        for item in value if isinstance(value, list) else [value]:
            shapes[key].model_validate_json(json.dumps(item))


@cache
def _hints(shape):
    return get_type_hints(shape, include_extras=True)


def _fits(value, hint):
    """Pydantic would pass unknown keys, and leave an `Iterable` unchecked."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Required, Annotated):
        return _fits(value, arguments[0])
    if origin in (Union, UnionType):
        return any(_fits(value, option) for option in arguments)
    if origin is Literal:
        return value in arguments
    if is_typeddict(hint):
        hints = _hints(hint)
        required = {key for key, each in hints.items() if get_origin(each) is Required}
        return (
            isinstance(value, dict)
            and required <= value.keys() <= hints.keys()
            and all(_fits(item, hints[key]) for key, item in value.items())
        )
    if origin in (dict, Mapping):
        return isinstance(value, dict) and all(_fits(v, arguments[1]) for v in value.values())
    if origin:
        is_list = issubclass(origin, Iterable) and isinstance(value, list)
        return is_list and all(_fits(item, arguments[0]) for item in value)
    return hint in (Any, object) or isinstance(value, int | float if hint is float else hint)
