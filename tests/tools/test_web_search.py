"""Each service is a stand-in on loopback. Keyless search runs ddgs over a stand-in engine."""

import json
from urllib.parse import parse_qsl, urlsplit

import pytest

from plait.support.credentials import save_credential
from plait.support.settings import Search
from plait.tools.web_search.providers import choose
from tests.kit.scripted import call
from tests.kit.tooling import agent_flow, results_of, step_flow

KEY = "key-0123456789"
FOUND = {"title": "Tea &amp; cake", "url": "https://tea.example/"}
SHOWN = "[Tea & cake](https://tea.example/)\n2027-01-01\nHot tea"


def search(query="tea & cake", **settings):
    return step_flow("web_search", **settings).run(query, allow=["network"])


def asked(visit):
    return dict(parse_qsl(urlsplit(visit.path).query))


@pytest.fixture
def service(sites, home):
    def start(provider, path, answer, **page):
        site = sites(listed=False)
        site.page(path, json.dumps(answer), "application/json", **page)
        (home / "settings.yaml").write_text(f"search: {{provider: {provider}, url: '{site.url}/'}}")
        return site

    return start


def test_searxng(service, model):
    results = [FOUND | {"content": "Hot tea", "publishedDate": "2027-01-01"}] * 5
    site = service("auto", "/search", {"results": results})
    flow = agent_flow("web_search", max_results=2)
    told = results_of(model, flow, call("t", query="a & b", topic="news"), allow=["network"])
    assert told == [f"{SHOWN}\n\n{SHOWN}"]
    assert asked(site.visits[0]) == {"q": "a & b", "format": "json", "categories": "news"}


@pytest.mark.parametrize("topic", ["web", "news"])
def test_brave(service, monkeypatch, topic):
    monkeypatch.setenv("BRAVE_API_KEY", KEY)
    hit = FOUND | {"description": "Hot <strong>tea</strong>", "page_age": "2027-01-01"}
    answer = {"web": {"results": [hit]}} if topic == "web" else {"results": [hit]}
    site = service("brave", f"/res/v1/{topic}/search", answer)
    assert search(topic=topic).text == SHOWN
    assert asked(site.visits[0]) == {"q": "tea & cake", "count": "8"}
    assert site.visits[0].headers["X-Subscription-Token"] == KEY


def test_tavily(service):
    save_credential("tavily", KEY)
    hit = FOUND | {"content": "Hot tea", "published_date": "2027-01-01"}
    site = service("tavily", "/search", {"results": [hit]})
    assert search().text == SHOWN
    (visit,) = site.visits
    assert json.loads(visit.body) == {"query": "tea & cake", "topic": "general", "max_results": 8}
    assert (visit.method, visit.headers["Authorization"]) == ("POST", f"Bearer {KEY}")


def test_a_key_at_hand_chooses_its_service(monkeypatch):
    assert choose(Search()).name == "keyless"
    save_credential("tavily", KEY)
    assert choose(Search()).url == "https://api.tavily.com"
    monkeypatch.setenv("BRAVE_API_KEY", KEY)
    assert choose(Search()).url == "https://api.search.brave.com"


def test_failures_name_their_remedy(service):
    service("brave", "/", {})
    assert (result := search()).status == "refused" and "BRAVE_API_KEY" in result.error
    service("searxng", "/search", "Forbidden", status=403)
    assert "search.formats" in search().error
    service("searxng", "/search", ["other"])
    assert "did not answer with results" in search().error
    service("searxng", "/search", {"results": []})
    assert search().text == "No results."
    assert "1 to 400 characters" in search("tea " * 200).error


def test_keyless_search_reads_what_ddgs_gives(monkeypatch):
    from ddgs.ddgs import DDGS
    from ddgs.results import NewsResult, TextResult

    class Engine:
        name = provider = "stand-in"

        def __init__(self, category):
            self.category = category

        def search(self, query, **_):
            if self.category == "news":
                return [NewsResult(date="2027-01-01", body="Hot tea", **FOUND)]
            return [TextResult(query, FOUND["url"], "Hot tea")] if query == "tea" else []

    monkeypatch.setattr(DDGS, "_get_engines", lambda _, category, backend: [Engine(category)])
    assert search("tea").text == "[tea](https://tea.example/)\nHot tea"
    assert search("tea", topic="news").text == SHOWN
    assert "Keyless search gave nothing" in search("coffee").error
