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
    return _between_outer_fences(whole) if is_fenced else text


def fenced_blocks(text: str) -> list[str]:
    """What may be meant by the fences among other words, the last block first."""
    blocks = text.split(_FENCE)[1:-1:2][-_MOST_BLOCKS:]
    # Backticks inside a block look like more fences.
    return [*map(_content, reversed(blocks)), _between_outer_fences(text)]


def _between_outer_fences(text: str) -> str:
    return _content(text.partition(_FENCE)[2].rpartition(_FENCE)[0])


def _content(block: str) -> str:
    return _LABEL.sub("", block).removesuffix("\n")
