"""Fits parsed data to a msgspec type, reporting every mismatch with its line and a remedy."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from plait.support.errors import shorten, suggest
from plait.support.yaml.document import NO_BREAK_SPACE, Document, Key

T = TypeVar("T")

_BAD: Any = object()
_type_info: Callable[[Any], inspect.Type] = cache(inspect.type_info)
_SHAPES: dict[type, tuple[tuple[type, ...], str]] = {
    inspect.StrType: ((str,), "text"),
    inspect.BoolType: ((bool,), "true or false"),
    inspect.IntType: ((int,), "a whole number"),
    inspect.FloatType: ((int, float), "a number"),
    inspect.LiteralType: ((str, int), "a choice"),
    inspect.ListType: ((list,), "a list"),
    inspect.DictType: ((dict,), "a mapping of keys to values"),
    inspect.StructType: ((dict,), "a mapping of keys to values"),
    inspect.NoneType: ((type(None),), "empty"),
}


def conform(
    document: Document, at: Key, value: Any, shape: type[T], node: str | None = None
) -> T | None:
    """`value`, which sits at `at` in `document`, as a `shape`.

    Mismatches are added to `document.problems`. A bad optional field takes its default, so that
    later checks can still run; the result is None only when nothing could be made.
    """
    fitted = _Fitter(document, node).fit(at, value, _type_info(shape))
    return None if fitted is _BAD else fitted


class _Fitter:
    def __init__(self, document: Document, node: str | None) -> None:
        self.document = document
        self.node = node

    def reject(self, at: Key, message: str, remedy: str) -> Any:
        self.document.report(at, message, remedy, self.node)
        return _BAD

    def fit(self, at: Key, value: Any, kind: Any) -> Any:
        if isinstance(kind, inspect.Metadata):
            kind = kind.type
        if isinstance(kind, inspect.UnionType):
            options = [getattr(option, "type", option) for option in kind.types]
            fitting = (o for o in options if type(value) in _SHAPES.get(type(o), ((),))[0])
            return self.fit(at, value, next(fitting, options[0]))
        if type(kind) not in _SHAPES:
            spelling = self.document.spellings.get(at)
            return spelling if type(value) is float and spelling != str(value) else value
        accepted, _ = _SHAPES[type(kind)]
        if type(value) not in accepted:
            value = self.as_meant(at, value, kind)
        if type(value) not in accepted:
            return self.mismatch(at, value, kind)
        match kind:
            case inspect.StructType():
                return self.struct(at, value, kind)
            case inspect.ListType():
                items = (self.fit((*at, i), item, kind.item_type) for i, item in enumerate(value))
                return [item for item in items if item is not _BAD]
            case inspect.DictType():
                pairs = ((k, self.fit((*at, k), v, kind.value_type)) for k, v in value.items())
                return {key: item for key, item in pairs if item is not _BAD}
            case inspect.LiteralType():
                return self.choice(at, value, kind)
            case inspect.IntType() | inspect.FloatType():
                return self.number(at, value, kind)
        return value

    def as_meant(self, at: Key, value: Any, kind: inspect.Type) -> Any:
        """The one thing that a value of the wrong type can mean, or else the value itself."""
        match kind, value:
            case inspect.StrType(), bool() | int() | float():
                return self.document.spellings.get(at, str(value))
            case inspect.ListType(), str():
                return [value]
            case inspect.ListType(), None:
                return []
            case inspect.StructType() | inspect.DictType(), None:
                return {}
            case inspect.BoolType(), str():
                return {"true": True, "false": False}.get(value.lower(), value)
            case inspect.IntType() | inspect.FloatType(), str() | float():
                number = int if isinstance(kind, inspect.IntType) else float
                try:
                    return msgspec.convert(value, number, strict=False)
                except msgspec.ValidationError:
                    pass
        return value

    def mismatch(self, at: Key, value: Any, kind: inspect.Type) -> Any:
        _, wanted = _SHAPES[type(kind)]
        kinds = {dict: "a mapping", list: "a list", type(None): "empty"}
        found = kinds.get(type(value)) or f"'{shorten(str(value), 30)}'"
        remedy = "Put the text in quotes." if wanted == "text" and value else f"Write {wanted}."
        if isinstance(kind, inspect.StructType):
            keys = ", ".join(f"{field.encode_name}: …" for field in kind.fields[:2])
            remedy = f"Write it like {{{keys}}}."
        return self.reject(at, f"{_label(at)} must be {wanted}, but it is {found}.", remedy)

    def choice(self, at: Key, value: str | int, kind: inspect.LiteralType) -> Any:
        choices = {str(choice).lower(): choice for choice in kind.values}
        if (typed := str(value).strip().lower()) in choices:
            return choices[typed]
        cause = f"{_label(at)} cannot be '{shorten(str(value))}'."
        return self.reject(at, cause, f"Choose from: {', '.join(choices)}.")

    def number(self, at: Key, value: float, kind: inspect.IntType | inspect.FloatType) -> Any:
        if (
            abs(value) < 2**63
            and (kind.ge is None or value >= kind.ge)
            and (kind.gt is None or value > kind.gt)
            and (kind.le is None or value <= kind.le)
        ):
            return value
        bounds = {"at least": kind.ge, "above": kind.gt, "at most": kind.le}
        allowed = " and ".join(f"{word} {n}" for word, n in bounds.items() if n is not None)
        cause = f"{_label(at)} is out of range: {shorten(str(value))}."
        return self.reject(at, cause, f"It must be {allowed or 'smaller'}.")

    def struct(self, at: Key, value: dict[str, Any], kind: inspect.StructType) -> Any:
        fields = {field.encode_name: field for field in kind.fields}
        settings = {}
        for key, item in value.items():
            if key not in fields:
                remedy = suggest(key, fields)
                if item is None and (" " in key or not remedy.startswith("Did")):
                    remedy = "Inside { }, put text that holds a comma in quotes."
                if "\xa0" in key:
                    remedy = NO_BREAK_SPACE
                self.reject((*at, key), f"There is no setting '{shorten(key)}'.", remedy)
            elif item is not None or fields[key].required:
                settings[key] = self.fit((*at, key), item, fields[key].type)
        for key, field in fields.items():
            if field.required and key not in value:
                owner = "" if self.node and len(at) <= 2 else f" from {_label(at)}"
                settings[key] = self.reject(at, f"'{key}' is missing{owner}.", f"Add '{key}: …'.")
        if any(item is _BAD and fields[key].required for key, item in settings.items()):
            return _BAD
        return kind.cls(**{fields[k].name: v for k, v in settings.items() if v is not _BAD})


def _label(at: Key) -> str:
    if not at:
        return "The file"
    if isinstance(at[-1], int):
        return f"Item {at[-1] + 1} of {_label(at[:-1])}"
    return f"'{shorten(at[-1])}'"
