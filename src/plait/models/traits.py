"""What well-known models accept. A provider's own list of models, and an entry, overrule this."""

import re
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from plait.models.settings import StructuredOutput

_EFFORTS = ("none", "minimal", "low", "medium", "high")
_OPTIONAL = ("none", "low", "medium", "high")
_ALWAYS = ("low", "medium", "high")
_NEVER = ()


class Traits(Struct, frozen=True, kw_only=True):
    accepts_temperature: bool = True
    max_output: int | None = None
    efforts: tuple[str, ...] = _OPTIONAL
    """The reasoning efforts that it accepts, least first."""
    thinking: Literal["level", "budget"] = "level"
    """Whether an effort is sent as a word or as a number of tokens."""
    structured_output: StructuredOutput | None = None
    cap_field: str | None = None
    """Its name for `max_tokens` in openai-chat, on whatever server."""
    prefills_think: bool | None = None
    """Whether its chat template writes the opening <think> for it. None if that is unknown."""

    def nearest_effort(self, wanted: str | None) -> str | None:
        """The least that it accepts and that is as much as `wanted`, or else its most."""
        if wanted is None or not self.efforts:
            return None
        enough = _EFFORTS[_EFFORTS.index(wanted) :]
        return next((each for each in self.efforts if each in enough), self.efforts[-1])


_HOSTED = Traits(structured_output="always", prefills_think=False)


def _gpt(max_output: int, efforts: tuple[str, ...]) -> Traits:
    """Those that reason reject a temperature, and the name `max_tokens`."""
    return replace(
        _HOSTED,
        max_output=max_output,
        efforts=efforts,
        accepts_temperature=not efforts,
        cap_field="max_completion_tokens" if efforts else None,
    )


_CLAUDE_4 = replace(_HOSTED, max_output=64_000, thinking="budget")
_CLAUDE_5 = replace(_HOSTED, max_output=128_000, accepts_temperature=False)
_GEMINI = replace(_HOSTED, max_output=65_536, efforts=_ALWAYS)
_GEMINI_2 = replace(_GEMINI, thinking="budget", structured_output="without_tools")
_SNAPSHOT = r"(-20[\d-]+|@.*)?$"

# The first match wins. A family's last row stands for its newest members, and those to come.
_FAMILIES = (
    (r"gpt-(3|4$|4-|4o-2024-05)", replace(_gpt(4096, _NEVER), structured_output="never")),
    (r"gpt-4o", _gpt(16_384, _NEVER)),
    (r"gpt-4\.1", _gpt(32_768, _NEVER)),
    (r"gpt-5-chat", _gpt(16_384, _NEVER)),
    (r"gpt-5\.\d-chat", _gpt(16_384, ("medium",))),
    (r"o[134]($|-)", _gpt(100_000, _ALWAYS)),
    (rf"gpt-5(-mini|-nano)?{_SNAPSHOT}", _gpt(128_000, ("minimal", *_ALWAYS))),
    (r"gpt-5-pro", _gpt(272_000, ("high",))),
    (r"gpt-5\.\d-pro", _gpt(128_000, ("medium", "high"))),
    (r"gpt-(5\.\d(?!-codex)|6-(sol|luna)|6\.1-terra)", _gpt(128_000, _OPTIONAL)),
    (r"gpt-[5-9]", _gpt(128_000, _ALWAYS)),
    (r"gpt-oss", Traits(efforts=_ALWAYS)),
    (r"claude-3[-.]7", replace(_CLAUDE_4, structured_output="never")),
    (r"claude-3", replace(_HOSTED, efforts=_NEVER, structured_output="never")),
    (
        rf"claude-(opus|sonnet)-4([-.][01])?{_SNAPSHOT}",
        replace(_CLAUDE_4, max_output=32_000, structured_output="never"),
    ),
    (r"claude-\w+-4[-.]5", _CLAUDE_4),
    (r"claude-\w+-4[-.]6", replace(_CLAUDE_5, accepts_temperature=True)),
    (rf"claude-(opus-4[-.][78]|haiku-5[-.]5|(opus|sonnet)-5{_SNAPSHOT})", _CLAUDE_5),
    (r"claude-[a-z]+-([5-9]|preview)", replace(_CLAUDE_5, efforts=_ALWAYS)),
    (r"gemini-2\.5-pro", _GEMINI_2),
    (r"gemini-2\.5", replace(_GEMINI_2, efforts=_OPTIONAL)),
    (r"gemini-", _GEMINI),
    (r"gemma-4", Traits(efforts=("minimal", "high"))),
    (r"grok-4\.20", Traits(efforts=_NEVER)),
    (r"grok-4\.[5-9]", Traits(efforts=_ALWAYS)),
    (r"mistral-(medium|small)-(latest|3[-.]5|26)", Traits(efforts=("none", "high"))),
    (r"mistral-large-(latest|4)", Traits(efforts=_ALWAYS)),
    (r"deepseek-flash$", Traits(max_output=393_216, efforts=("none", "low", "high"))),
    (r"deepseek-v4", Traits(efforts=("none", "low", "high"))),
    (r"deepseek-r1|qwq|qwen3.*thinking", Traits(prefills_think=True)),
)


def traits_of(model_id: str) -> Traits:
    """A gateway's prefix, as in `openai/gpt-5`, is ignored, and so is a fine-tuned model's."""
    name = model_id.rpartition("/")[2].lower().removeprefix("ft:")
    return next((traits for family, traits in _FAMILIES if re.match(family, name)), Traits())
