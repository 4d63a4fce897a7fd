"""Catalogues: paged, cached, and usable offline."""

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from plait.models import open_model
from plait.models.library import list_models, list_providers
from plait.models.providers import PROVIDERS
from plait.models.settings import Price


@pytest.fixture
async def connect(monkeypatch):
    """Points a provider at a server that has these pages, by path and query."""
    pages, asked = {}, []

    async def handler(request):
        asked.append(request)
        return web.json_response(pages[request.path_qs])

    app = web.Application()
    app.router.add_get("/{path:.*}", handler)
    async with TestServer(app) as server:

        def connect(name, its_pages):
            monkeypatch.setenv(PROVIDERS[name].url_variable, str(server.make_url("")))
            monkeypatch.setenv(PROVIDERS[name].key_variables[0], "the-providers-key")
            pages.update(its_pages)
            return server, asked

        yield connect


async def rows(provider=None, **options):
    return {row.name: row for row in (await list_models(provider, **options)).models}


async def test_a_list_is_paged_then_cached_then_used_offline(connect):
    first = {"id": "claude-opus-5", "max_input_tokens": 900_000, "max_tokens": 100_000}
    server, asked = connect(
        "anthropic",
        {
            "/v1/models?limit=1000": {"data": [first], "has_more": True, "last_id": "x"},
            "/v1/models?limit=1000&after_id=x": {"data": [{"id": "claude-haiku-4-5"}]},
        },
    )
    listed = await rows("anthropic")
    opus, haiku = listed["anthropic/claude-opus-5"], listed["anthropic/claude-haiku-4-5"]
    assert (opus.context, opus.accepts_temperature, opus.price) == (900_000, False, Price(5, 25))
    assert (haiku.context, haiku.accepts_temperature) == (200_000, True)
    assert open_model(opus.name).max_output == 100_000
    assert asked[0].headers["x-api-key"] == "the-providers-key"
    assert await rows("anthropic") == listed and len(asked) == 2
    await server.close()
    offline = await list_models("anthropic", refresh=True)
    assert offline.models == list(listed.values()) and "saved earlier" in offline.notices[0]


async def test_only_models_that_can_chat_are_offered(connect):
    def gemini(name, method):
        return {"name": f"models/{name}", "supportedGenerationMethods": [method]}

    ids = ["gpt-6.2-sol", "text-embedding-3-small", "whisper-1", "gpt-image-1"]
    connect("openai", {"/models": {"data": [{"id": each} for each in ids]}})
    connect(
        "google",
        {
            "/v1beta/models?pageSize=1000": {"models": [gemini("aqa", "x")], "nextPageToken": "t"},
            "/v1beta/models?pageSize=1000&pageToken=t": {
                "models": [gemini("g", "generateContent")]
            },
        },
    )
    listed = await rows()
    default = f"openai/{PROVIDERS['openai'].default_model}"
    assert list(listed) == [default, "local", "openai/gpt-6.2-sol", "google/g"]
    assert {row.name for row in list_providers() if row.is_connected} == {"openai", "google"}


async def test_openrouters_list_gives_prices_and_what_a_model_accepts(connect):
    new = {"id": "a/new", "pricing": {"prompt": "0.000002", "completion": "0.00001"}}
    new |= {"supported_parameters": ["tools"], "top_provider": {"max_completion_tokens": 50}}
    router = {"id": "a/router", "pricing": {"prompt": "-1", "completion": "-1"}}
    connect("openrouter", {"/models": {"data": [new, router]}})
    new, router = (await rows("openrouter")).values()
    assert (new.price, new.accepts_temperature, new.max_output) == (Price(2, 10), False, 50)
    assert router.price is None and open_model(new.name).highest_rates(1) == (2e-6, 1e-5)


@pytest.mark.parametrize(
    ("page", "words"),
    [({"data": [], "has_more": True, "last_id": "x"}, "no end"), ({"data": 5}, "cannot be read")],
)
async def test_a_list_that_fails_leaves_the_default_model(connect, page, words):
    connect("openai", {"/models": page, "/models?after=x": page})
    listing = await list_models("openai")
    assert words in listing.notices[0]
    assert [row.name for row in listing.models] == [f"openai/{PROVIDERS['openai'].default_model}"]
