"""markdownify, kept to as much of a page as a result can hold."""

import re
from threading import Event
from typing import Any

from bs4.element import PageElement, Tag
from markdownify import MarkdownConverter

from plait.engine.calls import MAX_STEP_CHARACTERS
from plait.support.errors import PlaitError

MAX_CHARACTERS = 95_000
MAX_TAGS = 50_000


class Converter(MarkdownConverter):
    def __init__(self, *, whole: bool, abandoned: Event | None = None) -> None:
        """With `whole`, it gives all of a page or fails. Without, the start that a model gets."""
        super().__init__(heading_style="atx", bullets="-", escape_underscores=False)
        self.whole = whole
        self._abandoned = abandoned or Event()
        self._characters = self._tags = 0
        self._numbers: dict[int, int] = {}
        self.is_full = False

    def markdown(self, content: Tag) -> str:
        """The limits are for all calls together, as for the entries of a feed."""
        self._numbers.clear()
        _tidy_tables(content)
        try:
            text: str = self.convert_soup(content)
        except RecursionError:
            text = content.get_text("\n", strip=True)
            self.is_full = not self.whole and len(text) > MAX_CHARACTERS
        text = re.sub(r"\n{3,}", "\n\n", text).strip()
        if self.is_full:
            return f"{text[:MAX_CHARACTERS]}\n\n[Cut: the page goes on.]"
        return text

    def process_element(self, node: PageElement, parent_tags: Any = None) -> Any:
        if self.is_full or self._abandoned.is_set():
            return ""
        before = self._characters
        text = super().process_element(node, parent_tags)  # type: ignore[misc]
        self._characters = before + len(text.strip())  # It holds the text of those inside it.
        self._tags += isinstance(node, Tag)
        if not self.whole:
            self.is_full |= self._characters > MAX_CHARACTERS or self._tags > MAX_TAGS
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


def _tidy_tables(content: Tag) -> None:
    for table in content.find_all("table"):
        # markdownify searches the whole table for each group of rows, and may give each a heading.
        groups = table.find_all("tbody", recursive=False)
        for group in groups[1:]:
            groups[0].extend(group)
    for cell in content.find_all(colspan=True):
        if not re.fullmatch(r"[0-9]{1,4}", str(cell["colspan"])):
            del cell["colspan"]
