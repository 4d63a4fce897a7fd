"""Writes new values in the manner of the file that they join."""

import json
import re
import textwrap
from dataclasses import dataclass
from typing import Any

from plait.support.yaml.scalars import needs_quotes

_WIDTH = 100
_LONGEST_INLINE_LIST = 60
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_NOT_PLAIN = re.compile(r"""^[-?:,\[\]{}#&*!|>'"%@` ]|^\.\.\.|[: ]$|: | #|[\t\n]""")
_NOT_PLAIN_IN_BRACKETS = re.compile(r"[,\[\]{}]|:\?")


@dataclass
class Style:
    is_json: bool = False
    step: int = 2
    """How far a nested block is indented."""
    dash_step: int = 2
    block_scalars: bool = True

    def inline(self, value: Any, quote: str = "", *, bracketed: bool = True) -> str:
        """`value` on one line. `quote` is how the text that it replaces was quoted."""
        if isinstance(value, dict):
            return f"{{{', '.join(self.inline_entry(*pair) for pair in value.items())}}}"
        if isinstance(value, list):
            return f"[{', '.join(map(self.inline, value))}]"
        if not isinstance(value, str):
            return json.dumps(value)
        if self.is_json or quote == '"' or "\n" in value or _NEEDS_ESCAPE.search(value):
            quoted = json.dumps(value, ensure_ascii=False)
            return _NEEDS_ESCAPE.sub(lambda found: f"\\u{ord(found[0]):04x}", quoted)
        if quote == "'":
            return "'" + value.replace("'", "''") + "'"
        unsafe = _NOT_PLAIN.search(value) or (bracketed and _NOT_PLAIN_IN_BRACKETS.search(value))
        return self.inline(value, '"') if unsafe or needs_quotes(value) else value

    def inline_entry(self, key: str | None, value: Any, quote: str = "") -> str:
        written = self.inline(value, quote)
        return written if key is None else f"{self.inline(key)}: {written}"

    def entry(self, key: str | None, value: Any, column: int, quote: str = "") -> list[str]:
        """The lines of a key and its value, or without a key, of a list's item."""
        head, body = self.value(value, column, quote, is_item=key is None)
        lead = "-" if key is None else f"{self.inline(key)}:"
        return [" " * column + (f"{lead} {head}" if head else lead), *body]

    def entries(self, value: dict[str, Any] | list[Any], column: int) -> list[str]:
        pairs = value.items() if isinstance(value, dict) else ((None, item) for item in value)
        return [line for key, item in pairs for line in self.entry(key, item, column)]

    def value(
        self, value: Any, column: int, like: str = "", *, is_item: bool, margin: int | None = None
    ) -> tuple[str, list[str]]:
        """What follows a colon or dash whose entry starts at `column`, and the lines below it."""
        if isinstance(value, str) and self._suits_block(value, like):
            return _block_scalar(value, like, margin or column + self.step)
        if not value or not isinstance(value, dict | list) or _is_short(value):
            return self.inline(value, like, bracketed=False), []
        if is_item:
            first, *rest = self.entries(value, column + 2)
            return first.lstrip(" "), rest
        step = self.step if isinstance(value, dict) else self.dash_step
        return "", self.entries(value, column + step)

    def _suits_block(self, text: str, like: str) -> bool:
        wanted = like in ("|", ">") or ("\n" in text and like != '"')
        possible = text[:1].strip() and not text.endswith("\n\n") and not _NEEDS_ESCAPE.search(text)
        return bool(self.block_scalars and wanted and possible)


def _is_short(value: dict[str, Any] | list[Any]) -> bool:
    if isinstance(value, dict) or any(isinstance(item, dict | list) for item in value):
        return False
    words = "".join(map(str, value))
    return len(words) <= _LONGEST_INLINE_LIST and not re.search(r"\s", words)


def _block_scalar(text: str, like: str, margin: int) -> tuple[str, list[str]]:
    indicator, lines = "|", text.removesuffix("\n").split("\n")
    if like == ">" and len(lines) == 1:
        width = max(_WIDTH - margin, 20)
        folded = textwrap.wrap(lines[0], width, break_long_words=False, break_on_hyphens=False)
        if " ".join(folded) == lines[0]:
            indicator, lines = ">", folded
    head = indicator if text.endswith("\n") else f"{indicator}-"
    return head, [" " * margin + line if line else "" for line in lines]
