"""markdownify, kept to as much of a page as a result can hold."""

import re
from typing import Any

from bs4.element import PageElement, Tag
from markdownify import MarkdownConverter

from plait.engine.calls import MAX_STEP_CHARACTERS
from plait.support.errors import PlaitError

MAX_CHARACTERS = 95_000
MAX_TAGS = 50_000


class Converter(MarkdownConverter):
    def __init__(self, *, whole: bool) -> None:
        """With `whole`, it gives all of a page or fails. Without, the start that a model gets."""
        super().__init__(heading_style="atx", bullets="-", escape_underscores=False)
        self._whole = whole
        self._characters = self._tags = 0
        self._numbers: dict[int, int] = {}
        self._is_full = False

    def markdown(self, content: Tag) -> str:
        try:
            text: str = self.convert_soup(content)
        except RecursionError:
            text = content.get_text("\n", strip=True)
            self._is_full = not self._whole and len(text) > MAX_CHARACTERS
        text = re.sub(r"\n{3,}", "\n\n", text).strip()
        if self._is_full:
            return f"{text[:MAX_CHARACTERS]}\n\n[Cut: the page goes on.]"
        return text

    def process_element(self, node: PageElement, parent_tags: Any = None) -> Any:
        if self._is_full:
            return ""
        before = self._characters
        text = super().process_element(node, parent_tags)  # type: ignore[misc]
        self._characters = before + len(text.strip())  # It holds the text of those inside it.
        self._tags += isinstance(node, Tag)
        if not self._whole:
            self._is_full |= self._characters > MAX_CHARACTERS or self._tags > MAX_TAGS
        elif self._characters > MAX_STEP_CHARACTERS:
            raise PlaitError(f"Its text is over {MAX_STEP_CHARACTERS:,} characters. Split it up.")
        return text

    def convert_li(self, el: Tag, text: str, parent_tags: Any) -> Any:
        """markdownify numbers an item by counting all before it, so it is shown a list of one."""
        if el.parent and el.parent.name == "ol":
            start = str(el.parent.get("start"))[:9]
            number = self._numbers.get(id(el.parent), int(start) if start.isdecimal() else 1)
            self._numbers[id(el.parent)] = number + 1
            Tag(name="ol", attrs={"start": str(number)}).append(el := Tag(name="li"))
        return super().convert_li(el, text, parent_tags)  # type: ignore[misc]
