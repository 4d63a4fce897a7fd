"""JSON as models write it: sometimes bare, sometimes in a code fence among other words."""

from typing import Any

import msgspec

from plait.support.errors import PlaitError
from plait.support.fences import json_blocks

MISSING: Any = object()
_MAX_DEPTH = 100


class NotJson(PlaitError):
    pass


def read_json(text: str) -> Any:
    """The JSON that `text` is, or else that of its last code fence to hold any."""
    try:
        return decode(text.removeprefix("\ufeff"))
    except NotJson:
        for block in json_blocks(text):
            try:
                return decode(block)
            except NotJson:
                continue
        raise


def decode(text: str) -> Any:
    try:
        value = msgspec.json.decode(text)
    except msgspec.DecodeError as error:
        raise NotJson(str(error)) from None
    except RecursionError:
        raise NotJson("JSON is nested too deeply") from None
    # What was decoded must be encodable again, further down the stack.
    if text.count("[") + text.count("{") > _MAX_DEPTH and _depth(value) > _MAX_DEPTH:
        raise NotJson("JSON is nested too deeply")
    return value


def pick(value: Any, path: str) -> Any:
    """The part of `value` at a dotted path such as `items.0.name`, or `MISSING`."""
    if isinstance(value, dict) and (whole := _field(value, path)) is not MISSING:
        return whole
    for key in path.split("."):
        if isinstance(value, dict):
            value = _field(value, key)
        elif isinstance(value, list) and key.isdecimal() and int(key[:9]) < len(value):
            value = value[int(key[:9])]
        else:
            return MISSING
    return value


def _field(fields: dict[str, Any], name: str) -> Any:
    """A heading's letter case varies from file to file, so it counts only where it must."""
    if name in fields:
        return fields[name]
    alike = [key for key in fields if key.casefold() == name.casefold()]
    return fields[alike[0]] if len(alike) == 1 else MISSING


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [each for each in level if isinstance(each, dict | list)]:
        depth += 1
        level = [item for each in level for item in (each.values() if type(each) is dict else each)]
    return depth
