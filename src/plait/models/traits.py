"""What well-known models accept, by the providers' own references."""

import re
from typing import Literal

from msgspec import Struct

from plait.models.settings import StructuredOutput


class Traits(Struct, frozen=True, kw_only=True):
    accepts_temperature: bool = True
    max_output: int | None = None
    thinking: Literal["level", "budget", "never"] = "level"
    """Whether effort is sent as a word, as a number of tokens, or not at all."""
    least_effort: Literal["none", "minimal", "low"] = "none"
    """What an effort of `none` becomes, since some models cannot stop reasoning."""
    structured_output: StructuredOutput | None = None


def _gpt(max_output: int, least_effort: Literal["none", "minimal", "low"] | None) -> Traits:
    """Those that reason, and so have a least effort, reject a temperature."""
    return Traits(
        accepts_temperature=least_effort is None,
        max_output=max_output,
        thinking="level" if least_effort else "never",
        least_effort=least_effort or "none",
        structured_output="always",
    )


def _older_claude(max_output: int, structured_output: StructuredOutput) -> Traits:
    return Traits(max_output=max_output, thinking="budget", structured_output=structured_output)


def _newer_claude(least_effort: Literal["none", "low"]) -> Traits:
    return Traits(
        accepts_temperature=False,
        max_output=128_000,
        least_effort=least_effort,
        structured_output="always",
    )


_SNAPSHOT = r"(-20[\d-]+|@.*)?$"

# The first match wins. A family's last row stands for its newest members, and those to come.
_FAMILIES = (
    (
        r"gpt-(3|4$|4-|4o-2024-05)",
        Traits(max_output=4096, thinking="never", structured_output="never"),
    ),
    (r"gpt-4o", _gpt(16_384, None)),
    (r"gpt-4\.1", _gpt(32_768, None)),
    (r"gpt-.*chat", Traits(accepts_temperature=False, max_output=16_384, thinking="never")),
    (r"o[134]($|-)", _gpt(100_000, "low")),
    (rf"gpt-5(-mini|-nano)?{_SNAPSHOT}", _gpt(128_000, "minimal")),
    (r"gpt-(5\.\d(?!.*(codex|pro))|6-(sol|luna))", _gpt(128_000, "none")),
    (r"gpt-[5-9]", _gpt(128_000, "low")),
    (r"claude-3[-.]7", _older_claude(64_000, "never")),
    (r"claude-3", Traits(max_output=4096, thinking="never", structured_output="never")),
    (rf"claude-(opus|sonnet)-4([-.][01])?{_SNAPSHOT}", _older_claude(32_000, "never")),
    (r"claude-\w+-4[-.]5", _older_claude(64_000, "always")),
    (r"claude-\w+-4[-.]6", Traits(max_output=64_000, structured_output="always")),
    (rf"claude-(opus-4[-.][78]|(opus|sonnet)-5{_SNAPSHOT})", _newer_claude("none")),
    (r"claude-[a-z]+-[5-9]", _newer_claude("low")),
    (
        r"gemini-(1|2\.0)",
        Traits(max_output=8192, thinking="never", structured_output="without_tools"),
    ),
    (
        r"gemini-2\.5-pro",
        Traits(
            max_output=65_536,
            thinking="budget",
            least_effort="low",
            structured_output="without_tools",
        ),
    ),
    (
        r"gemini-2\.5",
        Traits(max_output=65_536, thinking="budget", structured_output="without_tools"),
    ),
    (r"gemini-", Traits(max_output=65_536, least_effort="low", structured_output="always")),
    (r"gpt-oss", Traits(least_effort="low")),
)


def traits_of(model_id: str) -> Traits:
    """A gateway's prefix, as in `openai/gpt-5`, is ignored."""
    name = model_id.rpartition("/")[2].lower()
    return next((traits for family, traits in _FAMILIES if re.match(family, name)), Traits())
