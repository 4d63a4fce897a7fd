"""Pages and feeds as Markdown, without what surrounds the content."""

import io
from contextlib import suppress
from typing import Any
from urllib.parse import urljoin

import feedparser
from bs4 import BeautifulSoup, Tag

from plait.tools.web_page.converter import Converter

MAX_ENTRIES = 100

_UNSEEN = {"head", "script", "style", "template", "svg", "canvas", "iframe", "select", "button"}
_AROUND = {"nav", "dialog", "navigation", "banner", "contentinfo", "search"}
_AROUND_UNLESS_IN_CONTENT = {"footer", "aside"}


def page_as_markdown(body: bytes, charset: str | None, url: str, converter: Converter) -> str:
    page = BeautifulSoup(body, "lxml", from_encoding=charset)
    title = " ".join(page.title.get_text().split()) if page.title else ""
    if base := page.find("base", href=True):
        url = _absolute(url, base["href"]) or url
    _remove_clutter(page)
    main = page.find("main") or page.find(role="main")
    text = _convert(main if main and main.get_text(strip=True) else page, url, converter)
    return f"# {title}\n\n{text}" if title and text and not text.startswith("# ") else text


def feed_as_markdown(body: bytes, charset: str | None, url: str, converter: Converter) -> str:
    """Empty if it is not a feed."""
    kind = f"application/xml; charset={charset}" if charset else "application/xml"
    # Given anything but a stream, feedparser would open the file or address that it spells.
    feed = feedparser.parse(
        io.BytesIO(body), response_headers={"content-type": kind, "content-location": url}
    )
    if not feed.get("version"):
        return ""
    parts = [f"# {feed.feed.get('title', url)}"]
    for count, entry in enumerate(feed.entries):
        if converter.is_full or (count == MAX_ENTRIES and not converter.whole):
            parts.append(f"[These are the first {count} of {len(feed.entries):,} entries.]")
            break
        parts.append(_entry(entry, url, converter))
    return "\n\n".join(parts)


def _entry(entry: Any, url: str, converter: Converter) -> str:
    title = entry.get("title") or "Untitled"
    heading = f"## [{title}]({entry.link})" if entry.get("link") else f"## {title}"
    summary = BeautifulSoup(f"<div>{entry.get('summary', '')}</div>", "lxml")
    date = entry.get("published") or dict(entry).get("updated")
    return "\n\n".join(filter(None, (heading, date, _convert(summary, url, converter))))


def _remove_clutter(root: Tag) -> None:
    waiting = [(root, False)]
    while waiting:
        tag, in_content = waiting.pop()
        is_around = tag.name in _AROUND or tag.get("role") in _AROUND
        is_around |= tag.name in _AROUND_UNLESS_IN_CONTENT and not in_content
        if is_around or tag.name in _UNSEEN or tag.get("hidden") in ("", "hidden"):
            # Taking a tag out searches its siblings, which is slow when there are many.
            tag.clear()
            tag.name, tag.attrs = "span", {}
        else:
            in_content |= tag.name in ("main", "article")
            waiting += [(child, in_content) for child in tag.children if isinstance(child, Tag)]


def _convert(content: Tag, url: str, converter: Converter) -> str:
    for tag in content.find_all(["a", "img"]):
        attribute = "href" if tag.name == "a" else "src"
        tag[attribute] = _absolute(url, tag.get(attribute))
        if tag.name == "img" and not (tag["src"] and tag.get("alt")):
            tag.name = "span"
    return converter.markdown(content)


def _absolute(base: str, link: object) -> str:
    """Empty for a link that leads to no other page, such as a script or inline data."""
    if isinstance(link, str) and link and not link.startswith("#"):
        with suppress(ValueError):
            if (address := urljoin(base, link.strip())).startswith(("http:", "https:", "mailto:")):
                return address
    return ""
