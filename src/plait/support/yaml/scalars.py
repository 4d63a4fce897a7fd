"""What an unquoted word means in YAML 1.2's core schema. libyaml parses; PyYAML resolves as 1.1."""

import math
import re

_WORDS: dict[str, bool | None] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
# JSON has no infinity and no NaN, so `.inf`, `.nan` and overlong numbers stay text.
_NUMBER = re.compile(
    r"(?P<decimal>[-+]?[0-9]{1,100})|(?P<based>0o[0-7]{1,100}|0x[0-9a-fA-F]{1,100})"
    r"|[-+]?(\.[0-9]{1,100}|[0-9]{1,100}(\.[0-9]{0,100})?)([eE][-+]?[0-9]{1,3})?"
)


def needs_quotes(text: str) -> bool:
    """Whether Plait, or another YAML 1.2 reader, would take this word for something else."""
    return text in _WORDS or _NUMBER.fullmatch(text) is not None


def resolve(plain: str) -> str | int | float | bool | None:
    if plain in _WORDS:
        return _WORDS[plain]
    number = _NUMBER.fullmatch(plain)
    if number is None:
        return plain
    if number["decimal"]:
        # No one writes a leading zero on a number: it is a code, such as a postcode.
        return plain if len(plain) > 1 and plain[0] == "0" else int(plain)
    if number["based"]:
        return int(plain, 0)
    return value if math.isfinite(value := float(plain)) else plain
