"""A model behind an HTTP API."""

import asyncio
import logging
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec

from plait.models.failures import Failure
from plait.models.messages import Reply, Request
from plait.models.model import DeltaKind, Model, OnDelta
from plait.models.prices import OwnPrices
from plait.models.protocols import load_protocol
from plait.models.protocols.encoder import Target
from plait.models.providers import provider_at
from plait.models.settings import ModelEntry
from plait.models.think_tags import ThinkTags
from plait.support.lifetime import shared
from plait.support.secrets import protect, redact

if TYPE_CHECKING:
    from plait.models.exchange import Exchange

_verbose = logging.getLogger("plait.verbose")


class RemoteModel(Model):
    def __init__(self, name: str, entry: ModelEntry, key: str | None) -> None:
        self.name = name
        self.entry = entry
        self.tries = entry.tries
        self.context = entry.context
        self.max_output = entry.max_output
        self._key = key and protect(key)
        self._prices = entry.price and OwnPrices(entry.price)
        encoder, self._decoder = load_protocol(entry.api)
        self._encoder = encoder(Target(entry, provider_at(entry.base_url)))

    def highest_rates(self, input_tokens: int) -> tuple[float, float] | None:
        return self._prices.highest_rates(input_tokens) if self._prices else None

    async def stream(self, request: Request, on_delta: OnDelta) -> Reply:
        protocol = self.entry.tools if request.tool_protocol == "auto" else request.tool_protocol
        if protocol == "triggers" and request.tools:
            from plait.models.triggers import stream_with_triggers

            return await stream_with_triggers(self._with_reasoning_apart, request, on_delta)
        return await self._with_reasoning_apart(request, on_delta)

    async def _with_reasoning_apart(self, request: Request, on_delta: OnDelta) -> Reply:
        match request.reasoning_format:
            case "reasoning_content":
                return await self._call(request, on_delta)
            case "none":

                def answer_only(kind: DeltaKind, text: str) -> None:
                    if kind == "message":
                        on_delta(kind, text)

                return await self._call(request, answer_only)
        tags = ThinkTags(on_delta, anywhere=request.reasoning_format == "think_tags")
        return tags.finish(await self._call(request, tags.feed))

    async def _call(self, request: Request, on_delta: OnDelta) -> Reply:
        body = self._encoder.encode(request)
        decoder = self._decoder(self._encoder.origin)
        if request.verbose:
            _verbose.info("%s request: %s", self.name, redact(body.decode()))
        try:
            if self.entry.concurrency is None:
                await self._exchange.run(body, decoder, on_delta)
            else:
                async with await self._places(self.entry.concurrency):
                    await self._exchange.run(body, decoder, on_delta)
            reply = decoder.reply()
        except Failure as failure:
            raise failure.blame(f"The model '{self.name}'") from None
        reply.model = self.name
        if self._prices and reply.counted:
            reply.usage.cost_usd = self._prices.cost(reply)
        if request.verbose:
            _verbose.info("%s reply: %s", self.name, redact(msgspec.json.encode(reply).decode()))
        return reply

    @cached_property
    def _exchange(self) -> "Exchange":
        from plait.models.exchange import Exchange

        headers = self._encoder.headers(self._key)
        return Exchange(self._encoder.url(), headers, self.entry.timeout)

    async def _places(self, count: int) -> asyncio.Semaphore:
        slot = ("model places", self.name, count)
        return await shared(slot, lambda: asyncio.Semaphore(count), lambda _: asyncio.sleep(0))
