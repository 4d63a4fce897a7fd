"""Models tend to put code and data in a Markdown fence."""

import re

_FENCE = "```"
# The rest of the opening line names the language, unless JSON already begins there.
_LABEL = re.compile(r"\A(?:[^\n\[{]*\n|json)", re.IGNORECASE)
_MOST_BLOCKS = 20


def unfenced(text: str) -> str:
    """What is inside the fence, if all of `text` is in one."""
    whole = text.strip()
    is_fenced = whole.startswith(_FENCE) and whole[len(_FENCE) :].endswith(_FENCE)
    return _LABEL.sub("", _between_outer_fences(whole)).removesuffix("\n") if is_fenced else text


def json_blocks(text: str) -> list[str]:
    """What may be meant as JSON by the fences among other words, the last block first."""
    blocks = text.split(_FENCE)[1:-1:2][-_MOST_BLOCKS:]
    # Backticks inside a block look like more fences.
    blocks = [*reversed(blocks), _between_outer_fences(text)]
    return [block[4:] if block[:4].lower() == "json" else block for block in blocks]


def _between_outer_fences(text: str) -> str:
    return text.partition(_FENCE)[2].rpartition(_FENCE)[0]
