"""Reads a page or a feed."""

import asyncio
from threading import Event

from plait.engine import Context, ToolOutput
from plait.support.errors import PlaitError, shorten
from plait.support.threads import in_thread
from plait.tools.base import action
from plait.tools.guarded.addresses import web_address
from plait.tools.guarded.messages import Request, Response
from plait.tools.guarded.node import NetworkTool
from plait.tools.wiring import is_step

_ACCEPT = "text/markdown, text/html;q=0.9, application/xhtml+xml;q=0.9, */*;q=0.8"


class WebPage(NetworkTool):
    """Reads a web page, or an RSS or Atom feed, as Markdown."""

    kind = "web_page"
    title = "Web page"
    icon = "file-text"

    @action("network", about=NetworkTool.host_of)
    async def read(self, ctx: Context, url: str) -> ToolOutput:
        """Read the web page or feed at `url`, as Markdown."""
        response = await self.fetch(ctx, Request(web_address(url), headers={"Accept": _ACCEPT}))
        if response.status >= 400:
            raise PlaitError(f"{response.url} answered {response.status_line}.")
        abandoned = Event()
        try:
            async with asyncio.timeout(self.timeout):
                return await in_thread(_readable, response, is_step(self, ctx), abandoned)
        except TimeoutError:
            raise PlaitError(f"The page took over {self.timeout:g} seconds to convert.") from None
        except (ValueError, OverflowError) as error:
            raise PlaitError(f"The page is malformed: {shorten(str(error), 100)}") from None
        finally:
            abandoned.set()


def _readable(response: Response, whole: bool, abandoned: Event) -> ToolOutput:
    from plait.tools.web_page.converter import Converter
    from plait.tools.web_page.markdown import feed_as_markdown, page_as_markdown

    converter = Converter(whole=whole, abandoned=abandoned)
    source = response.body, response.charset, str(response.url), converter
    start = response.body[:1000].lower()
    is_page = "html" in response.media_type
    # Feeds are often served as something else.
    may_be_feed = "xml" in response.media_type or b"<rss" in start or b"<feed" in start
    text = feed_as_markdown(*source) if may_be_feed else ""
    if not text and not is_page:
        return response.content()
    if not (text := text or page_as_markdown(*source)):
        raise PlaitError("The page has no text. It may need JavaScript, which is not run.")
    return ToolOutput(response.cut_note + text)
