"""The search services: how each is asked, and how its answer is read."""

import html
import os
import re
from typing import Any

import msgspec
from msgspec import Struct
from yarl import URL

from plait.support.credentials import list_credentials, look_up
from plait.support.errors import PlaitError, Problem, Refused, shorten
from plait.support.settings import Search
from plait.support.threads import in_thread
from plait.tools.guarded.addresses import web_address
from plait.tools.guarded.messages import Request

_KEYED = {"brave": "https://api.search.brave.com", "tavily": "https://api.tavily.com"}
_HIGHLIGHT = re.compile(r"</?(?:strong|b|em)>")


class Query(Struct, frozen=True):
    text: str
    news: bool
    count: int


class Hit(Struct, frozen=True):
    title: str
    url: str
    snippet: str
    date: str


class Provider(Struct, frozen=True):
    name: str
    url: str = ""
    key: str = ""


def choose(settings: Search) -> Provider:
    """The provider named; else SearXNG, a service whose key is at hand, or keyless search."""
    name: str = settings.provider
    if name == "auto":
        name = "searxng" if settings.url else next(filter(_key_reference, _KEYED), "keyless")
    if name not in _KEYED:
        return Provider(name, settings.url)
    if not (reference := _key_reference(name)):
        remedy = f"Set {name.upper()}_API_KEY, or save it with `plait credentials set {name}`."
        raise Refused(Problem(f"Searching with {name} needs a key.", remedy))
    return Provider(name, settings.url or _KEYED[name], look_up(reference))


async def search(provider: Provider, query: Query, timeout: float) -> list[Hit]:
    from plait.tools.guarded.client import fetch

    if provider.name == "keyless":
        return _hits(await in_thread(_search_keyless, query), query)
    request = _request(provider, query)
    # The user chose this server, so it may be a private one.
    hosts = [request.url.host_port_subcomponent or ""]
    response = await fetch(request, private_hosts=hosts, timeout=timeout, may_change_host=False)
    if response.status >= 400:
        advice = shorten(response.text, 300)
        if (provider.name, response.status) == ("searxng", 403):
            advice = "Add json to search.formats in that server's settings.yml."
        raise PlaitError(f"{provider.name} answered {response.status_line}. {advice}".strip())
    try:
        answer = msgspec.json.decode(response.body)
        return _hits(answer.get("web", answer).get("results", []), query)
    except (ValueError, AttributeError, TypeError):
        remedy = "Check 'search' in $PLAIT_HOME/settings.yaml."
        raise PlaitError(f"{request.url.host} did not answer with results. {remedy}") from None


def _key_reference(name: str) -> str | None:
    if os.environ.get(variable := f"{name.upper()}_API_KEY", "").strip():
        return f"env:{variable}"
    return f"credential:{name}" if any(each.name == name for each in list_credentials()) else None


def _request(provider: Provider, query: Query) -> Request:
    base = web_address(provider.url.rstrip("/").removesuffix("/search"))
    topic = "news" if query.news else "general"
    headers = {"Accept": "application/json"}
    if provider.name == "brave":
        url = base / "res/v1" / ("news" if query.news else "web") / "search"
        headers["X-Subscription-Token"] = provider.key
        return Request(url.with_query(q=query.text, count=query.count), headers=headers)
    if provider.name == "tavily":
        headers |= {"Authorization": f"Bearer {provider.key}", "Content-Type": "application/json"}
        body = {"query": query.text, "topic": topic, "max_results": query.count}
        return Request(base / "search", "POST", headers, msgspec.json.encode(body))
    url = (base / "search").with_query(q=query.text, format="json", categories=topic)
    return Request(url, headers=headers)


def _search_keyless(query: Query) -> list[dict[str, Any]]:
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException

    from plait.models.transport import route

    proxy: URL | None = route("https://duckduckgo.com", {}).get("proxy")
    authorities = os.environ.get("SSL_CERT_FILE") or True
    engines = DDGS(proxy=str(proxy) if proxy else None, verify=authorities)
    try:
        return (engines.news if query.news else engines.text)(query.text, max_results=query.count)
    except DDGSException as error:
        # An engine that turns a client away looks the same as one with no results.
        raise PlaitError(
            f"Keyless search gave nothing: {shorten(str(error), 200)} Try other words. If it "
            "keeps failing, the user can set a SearXNG address, or a Brave or Tavily key."
        ) from None


def _hits(results: list[dict[str, Any]], query: Query) -> list[Hit]:
    hits = [
        Hit(
            title=_plain(_first(each, "title")),
            url=_first(each, "url", "href"),
            snippet=_plain(_first(each, "content", "description", "body")),
            date=_first(each, "publishedDate", "published_date", "page_age", "age", "date"),
        )
        for each in results
    ]
    return [hit for hit in hits if hit.url][: query.count]


def _first(result: dict[str, Any], *names: str) -> str:
    return next((str(result[name]) for name in names if result.get(name)), "")


def _plain(text: str) -> str:
    return shorten(html.unescape(_HIGHLIGHT.sub("", text)), 1000)
