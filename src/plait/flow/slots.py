"""The slots of a template: `{{id}}` or `{{id.field}}`."""

import re
from collections.abc import Mapping

SLOT = re.compile(r'\{\{([^{}"\n]{1,200})\}\}')


def source_of(slot: str) -> str:
    """The id in what stands between the braces."""
    return slot.strip().partition(".")[0]


def rename_slots(text: str, ids: Mapping[str, str]) -> str:
    def renamed(slot: re.Match[str]) -> str:
        old = source_of(slot[1])
        return slot[0].replace(old, ids.get(old, old), 1)

    return SLOT.sub(renamed, text)
