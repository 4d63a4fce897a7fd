"""A model behind an HTTP API."""

import asyncio
import logging
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec

from plait.models.concessions import concede
from plait.models.echoes import EchoFilter
from plait.models.failures import RELAY_REMEDIES, Failure
from plait.models.messages import Reply, Request
from plait.models.model import DeltaKind, Model, OnDelta
from plait.models.prices import FlatPrices, ListedPrices, Prices, listed_prices
from plait.models.protocols import load_protocol
from plait.models.providers import RELAY, Provider, provider_at
from plait.models.settings import ModelEntry, Price
from plait.models.think_tags import ThinkTags
from plait.support.lifetime import shared
from plait.support.progress import OnProgress
from plait.support.secrets import protect, redact
from plait.support.threads import in_thread

if TYPE_CHECKING:
    from plait.models.exchange import Exchange

_verbose = logging.getLogger("plait.verbose")


class RemoteModel(Model):
    def __init__(
        self,
        name: str,
        entry: ModelEntry,
        key: str | None,
        provider: Provider | None = None,
        catalogue_price: Price | None = None,
    ) -> None:
        """`entry.headers` hold their values, not references to them."""
        encoder, self._decoder = load_protocol(entry.api)
        self._provider = provider or provider_at(entry.base_url)
        self._encoder = encoder(entry, self._provider)
        self._catalogue_price = catalogue_price
        self._key = key and protect(key)
        self._is_prepared = False
        told = entry.prefills_think
        self._prefills_think = self._encoder.traits.prefills_think if told is None else told
        self._was_prefilled = False
        self.name = name
        self.lane = "relay" if self._provider.name == RELAY else "in-process"
        self.entry = entry
        self.origin = self._encoder.origin
        self.tries = entry.tries
        self.context = entry.context
        self.max_output = self._encoder.max_output
        self.accepts_temperature = self._encoder.accepts_temperature

    @cached_property
    def prices(self) -> Prices | None:
        price_list = None if self.entry.price else self._provider.price_list
        if price_list and (listed := listed_prices(price_list, self.entry.model_id)):
            return listed
        price = self.entry.price or self._catalogue_price
        return FlatPrices(price, self._encoder.cache_write_markup) if price else None

    async def prepare(self, on_progress: OnProgress) -> None:
        if self._is_prepared:
            return
        async with await shared("preparing a model", asyncio.Lock, _nothing_to_close):
            if not self._is_prepared:
                # The imports take long enough to delay a Stop.
                _, prices = await in_thread(lambda: (self._exchange, self.prices))
                if isinstance(prices, ListedPrices):
                    self.context = self.context or prices.context
                self._is_prepared = True

    def highest_rates(self, input_tokens: int) -> tuple[float, float] | None:
        return self.prices.highest_rates(input_tokens) if self.prices else None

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
        told = self._prefills_think
        prefilled = True if told is None and self._was_prefilled else told
        tags = ThinkTags(on_delta, request.reasoning_format == "think_tags", prefilled)
        reply = tags.finish(await self._call(request, tags.feed))
        self._was_prefilled = tags.was_prefilled
        return reply

    async def _call(self, request: Request, on_delta: OnDelta) -> Reply:
        echoes = EchoFilter(on_delta, self._key) if self._key else None
        try:
            body = self._encoder.encode(request)
            if request.verbose:
                _verbose.info("%s request: %s", self.name, redact(body.decode()))
            reply = await self._send(body, echoes.feed if echoes else on_delta)
        except Failure as failure:
            if failure.kind == "invalid" and (less := concede(request, failure.detail)):
                return await self._call(less, on_delta)
            if failure.billed:
                self._price(failure.billed)
            if self.lane == "relay":
                failure.remedy = RELAY_REMEDIES.get(failure.kind, failure.remedy)
            raise failure.blame(f"The model '{self.name}'") from None
        if echoes:
            echoes.finish(reply)
        self._price(reply)
        if self.entry.api == "openai-responses":
            # llama.cpp calls a response complete even when the cap ended it.
            reply.cut_off |= reply.usage.output_tokens == self._encoder.cap(request)
        if request.verbose:
            _verbose.info("%s reply: %s", self.name, redact(msgspec.json.encode(reply).decode()))
        return reply

    def _price(self, reply: Reply) -> None:
        reply.model = self.name
        # Some servers report what they billed; only the user's own price overrules that.
        if self.prices and reply.counted and (self.entry.price or reply.usage.cost_usd is None):
            reply.usage.cost_usd = self.prices.cost(reply)

    async def _send(self, body: bytes, on_delta: OnDelta) -> Reply:
        decoder = self._decoder(self.origin)
        if (most := self.entry.concurrency) is None:
            await self._exchange.run(body, decoder, on_delta)
        else:
            slot = ("calls at once", self.name, most)
            async with await shared(slot, lambda: asyncio.Semaphore(most), _nothing_to_close):
                await self._exchange.run(body, decoder, on_delta)
        return decoder.reply()

    @cached_property
    def _exchange(self) -> "Exchange":
        from plait.models.exchange import Exchange

        return Exchange(self._encoder.url(), self._encoder.headers(self._key), self.entry.timeout)


async def _nothing_to_close(lock: object) -> None:
    pass
