"""Asks a provider's list endpoint which chat models it has."""

import asyncio
import re
from contextlib import suppress
from urllib.parse import urlencode

import aiohttp
import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from plait.models import transport
from plait.models.catalogue import Offer
from plait.models.failures import Failure, from_response
from plait.models.messages import Json
from plait.models.names import provider_entry
from plait.models.protocols import load_protocol
from plait.models.providers import RELAY, Provider
from plait.models.settings import Api, ModelEntry, Price
from plait.support.credentials import look_up

_SECONDS = 15
_MOST_PAGES = 50
_MOST_PAGE_BYTES = 32_000_000
# Each protocol's path, its query for large pages, and its name for the cursor.
_ENDPOINTS: dict[Api, tuple[str, Json, str]] = {
    "openai-chat": ("/models", {}, "after"),
    "openai-responses": ("/models", {}, "after"),
    "anthropic": ("/v1/models", {"limit": 1000}, "after_id"),
    "gemini": ("/v1beta/models", {"pageSize": 1000}, "pageToken"),
}
# Most lists do not say what a model is for, so its name must.
_NOT_FOR_CHAT = re.compile(
    r"embed|rerank|moderation|guard|whisper|tts|transcri|audio|realtime|voice|orpheus|\blive\b"
    r"|image|imagine|banana|lyria|dall-e|sora|video|\bocr\b|computer-use|deep-research"
    r"|search-(api|preview)|turbo-instruct|davinci|babbage"
)


class _Limits(Struct):
    max_completion_tokens: int | None = None


class _Listed(Struct):
    """The fields of all the providers' lists."""

    id: str | None = None
    name: str | None = None
    context_length: int | None = None
    context_window: int | None = None
    max_context_length: int | None = None
    max_input_tokens: int | None = None
    input_limit: int | None = field(default=None, name="inputTokenLimit")
    max_tokens: int | None = None
    max_completion_tokens: int | None = None
    output_limit: int | None = field(default=None, name="outputTokenLimit")
    top_provider: _Limits | None = None
    pricing: Json | None = None
    supported_parameters: list[str] | None = None
    methods: list[str] | None = field(default=None, name="supportedGenerationMethods")
    capabilities: Json | None = None
    active: bool | None = None


class _Page(Struct):
    data: list[_Listed] | None = None
    models: list[_Listed] | None = None
    has_more: bool = False
    last_id: str | None = None
    next_page: str | None = field(default=None, name="nextPageToken")


async def fetch_offers(provider: Provider, key: str | None = None) -> dict[str, Offer]:
    """Raises `ModelError` if it does not answer with its whole list. `key` is one to try out."""
    unsaved = ModelEntry(api=provider.api, base_url=provider.base_url, model_id="")
    entry = unsaved if key else provider_entry(provider, "", Offer())
    encoder = load_protocol(entry.api)[0](entry, provider)
    headers = encoder.headers(key or (entry.api_key and look_up(entry.api_key)))
    path, query, cursor_name = _ENDPOINTS[entry.api]
    offers: dict[str, Offer] = {}
    try:
        for _ in range(_MOST_PAGES):
            page = await _get(encoder.address(path, urlencode(query)), headers)
            for listed in page.data or page.models or ():
                model_id = listed.id or (listed.name or "").removeprefix("models/")
                if provider.name != RELAY:
                    if _is_for_chat(model_id, listed):
                        offers[model_id] = _offer(listed)
                elif model_id.startswith(f"{RELAY}/"):  # The rest are its flows.
                    offers[model_id.partition("/")[2]] = _lent_offer(listed)
            if not (cursor := page.last_id if page.has_more else page.next_page):
                return offers
            query = query | {cursor_name: cursor}
        raise Failure("invalid", "it has no end", remedy="Check the provider's address.")
    except Failure as failure:
        if provider.name == RELAY:
            failure.remedy = "Check the address and the key given to `plait login`."
        raise failure.blame(f"{provider.label}'s list of models") from None


async def _get(address: str, headers: dict[str, str]) -> _Page:
    route, session = transport.route(address, headers), await transport.session()
    try:
        async with asyncio.timeout(_SECONDS), session.get(**route) as response:
            body = await transport.read_some(response, _MOST_PAGE_BYTES)
    except (aiohttp.ClientError, TimeoutError) as error:
        raise transport.explain(error, route["url"], _SECONDS) from None
    if response.status != 200:
        raise from_response(response.status, response.headers, body)
    try:
        return msgspec.json.decode(body, type=_Page, strict=False)
    except (ValueError, RecursionError) as error:
        remedy = "Check the provider's address."
        raise Failure("invalid", f"it cannot be read ({error})", remedy=remedy) from None


def _is_for_chat(model_id: str, listed: _Listed) -> bool:
    return (
        bool(model_id)
        and not _NOT_FOR_CHAT.search(model_id.lower())
        and listed.active is not False
        and (listed.capabilities or {}).get("completion_chat") is not False
        and (listed.methods is None or "generateContent" in listed.methods)
    )


def _offer(it: _Listed) -> Offer:
    context = it.context_length or it.context_window or it.max_context_length
    max_output = it.max_tokens or (it.top_provider or it).max_completion_tokens or it.output_limit
    has_no_temperature = it.supported_parameters and "temperature" not in it.supported_parameters
    return Offer(
        context=context or it.max_input_tokens or it.input_limit or None,
        max_output=max_output or None,
        accepts_temperature=False if has_no_temperature else None,
        price=_price(it.pricing or {}),
    )


def _lent_offer(it: _Listed) -> Offer:
    takes = it.supported_parameters or ()
    tools = "native" if "tools" in takes else "triggers"
    return replace(_offer(it), accepts_temperature="temperature" in takes, tools=tools)


def _price(per_token: Json) -> Price | None:
    """OpenRouter's prices. It gives -1 for a router, whose price cannot be known."""
    names = {
        "input": "prompt",
        "output": "completion",
        "cached_input": "input_cache_read",
        "cache_write": "input_cache_write",
    }
    with suppress(ValueError, TypeError):
        rates = {
            ours: round(float(per_token[theirs]) * 1_000_000, 9)
            for ours, theirs in names.items()
            if theirs in per_token
        }
        return msgspec.convert(rates, Price)
    return None
