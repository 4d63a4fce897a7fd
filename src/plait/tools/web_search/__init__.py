"""Searches the web or the news."""

import asyncio
from typing import Annotated, Literal

from msgspec import Meta

from plait.engine import Context, Options
from plait.flow.check import Check
from plait.flow.node import setting
from plait.support.errors import PlaitError
from plait.support.settings import read_settings
from plait.tools.base import action
from plait.tools.guarded.node import NetworkTool
from plait.tools.readiness import reporting
from plait.tools.web_search.providers import Hit, Query, choose, search

MAX_QUERY_LENGTH = 400

Topic = Literal["web", "news"]


class WebSearch(NetworkTool):
    """Searches the web or the news. It needs no key, but uses your search service if any."""

    kind = "web_search"
    title = "Web search"
    icon = "search"

    topic: Annotated[Topic, setting("What to search, unless the model chooses.")] = "web"
    max_results: Annotated[int, Meta(ge=1, le=20), setting("How many results to give.")] = 8

    def check_setup(self, check: Check, options: Options) -> None:
        with reporting(check):
            choose(read_settings().search)

    @action("network")
    async def search(self, ctx: Context, query: str, topic: Topic | None = None) -> str:
        """Search the web, or the news, and get titles, addresses and snippets."""
        text = " ".join(query.split())
        if not 0 < len(text) <= MAX_QUERY_LENGTH:
            raise PlaitError(f"The query must be 1 to {MAX_QUERY_LENGTH} characters long.")
        wanted = Query(text, (topic or self.topic) == "news", self.max_results)
        try:
            async with asyncio.timeout(self.timeout):
                hits = await search(choose(read_settings().search), wanted, self.timeout)
        except TimeoutError:
            raise PlaitError(f"The search took over {self.timeout:g} seconds.") from None
        return "\n\n".join(map(_as_markdown, hits)) or "No results."


def _as_markdown(hit: Hit) -> str:
    return "\n".join(filter(None, (f"[{hit.title or hit.url}]({hit.url})", hit.date, hit.snippet)))
