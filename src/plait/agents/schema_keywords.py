"""JSON Schema ignores a key that it does not know, so a mistaken schema lets any answer pass."""

from typing import Any

from plait.flow.check import Check
from plait.support.errors import shorten, suggest

_SHAPES = {"type", "properties", "items", "enum", "const", "$ref", "allOf", "anyOf", "oneOf"}
_OTHERS = """
    additionalItems additionalProperties contains contentEncoding contentMediaType contentSchema
    default definitions dependencies dependentRequired dependentSchemas deprecated description
    discriminator else examples exclusiveMaximum exclusiveMinimum format if maxContains maxItems
    maxLength maxProperties maximum minContains minItems minLength minProperties minimum multipleOf
    not pattern patternProperties prefixItems propertyNames readOnly required then title
    unevaluatedItems unevaluatedProperties uniqueItems writeOnly
"""
_KEYWORDS = [*sorted(_SHAPES), *_OTHERS.split()]


def check_keywords(check: Check, schema: dict[str, Any]) -> None:
    unknown = (key for key in schema if key not in _KEYWORDS and not key.startswith(("$", "x-")))
    if (key := next(unknown, None)) is None:
        return
    name = shorten(key)
    cause = f"JSON Schema has no keyword '{name}', so"
    remedy = f"List fields like this: {{type: object, properties: {{{name}: {{type: string}}}}}}."
    if _SHAPES.isdisjoint(schema):
        check.error(f"{cause} any answer would fit.", remedy, "output_schema", key, since=2)
    else:
        nearest = suggest(key, _KEYWORDS)
        remedy = nearest if nearest.startswith("Did") else remedy
        check.warn(f"{cause} it checks nothing.", remedy, "output_schema", key)
