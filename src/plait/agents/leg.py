"""One model call, with its reservation, retries, fallbacks and events."""

import asyncio
import logging
import random
from collections.abc import Callable
from functools import cached_property
from time import perf_counter

from msgspec import Struct, structs

from plait.agents.metering import counted, metered
from plait.agents.sizes import Sizer
from plait.engine import Context
from plait.engine.budget import Exhausted
from plait.engine.events import Delta, LegEnd, LegRetry, LegStart, Progress
from plait.engine.outcome import Reason
from plait.models import Model, ModelError, open_model
from plait.models.messages import Reasoning, Reply, Request, Text
from plait.models.model import DeltaKind
from plait.support.errors import PlaitError

_FIRST_WAIT_SECONDS = 0.5
_LONGEST_BACK_OFF_SECONDS = 30
_LONGEST_WAIT_SECONDS = 120
_WORTH_A_FALLBACK = ("unavailable", "rate_limit", "quota", "not_found")


class Leg(Struct, omit_defaults=True):
    reply: Reply
    seconds: float = 0
    capped_by: Reason | None = None
    budget: float | None = None
    """The run's budget, if that is what cut the reply short."""


class Caller:
    def __init__(
        self,
        ctx: Context,
        names: list[str | None],
        sizer: Sizer,
        delta_type: DeltaKind,
        make_room: Callable[[Request], bool],
    ) -> None:
        self._name, *self._fallbacks = names
        self._ctx = ctx
        self._sizer = sizer
        self._delta_type = delta_type
        self._make_room = make_room
        self._streamed: list[str] = []

    @cached_property
    def model(self) -> Model:
        return open_model(self._name, self._ctx.run.options.lane)

    async def call(self, number: int, request: Request) -> Leg:
        ctx, began, tries = self._ctx, perf_counter(), 0
        if request.verbose:
            _show_verbose_log()
        announcement: LegStart | None = LegStart(number, self.model.name)
        while True:
            tries += 1
            try:
                leg = await self._attempt(request, announcement)
                break
            except ModelError as error:
                announcement = None
                if error.kind == "credits":
                    raise Exhausted("credits") from error
                if error.billed:
                    self._pay_for(number, error.billed, perf_counter() - began)
                wait = self._back_off(error, tries)
                if error.kind == "context" and self._make_room(request):
                    wait, tries = 0, 0
                if wait is None and self._fallbacks and error.kind in _WORTH_A_FALLBACK:
                    self.model = open_model(self._fallbacks.pop(0), ctx.run.options.lane)
                    wait, tries = 0, 0
                if wait is None:
                    raise PlaitError(f"{error}{_why_no_more(error, tries)}") from error
                ctx.partial.clear()
                ctx.emit(LegRetry(number, self.model.name, str(error), round(wait, 2)))
                await asyncio.sleep(wait)
        leg.reply.model = leg.reply.model or self.model.name
        leg.seconds = round(perf_counter() - began, 6)
        ctx.emit(_end_of(number, leg))
        return leg

    def retell(self, number: int, leg: Leg) -> None:
        self._ctx.partial.clear()
        self._ctx.emit(LegStart(number, leg.reply.model))
        for part in leg.reply.message.parts:
            if isinstance(part, Text | Reasoning) and part.text:
                self._on_delta("message" if type(part) is Text else "reasoning", part.text)
        self._ctx.emit(structs.replace(_end_of(number, leg), reused=True))

    async def _attempt(self, request: Request, announcement: LegStart | None) -> Leg:
        ctx, self._streamed = self._ctx, []
        if not ctx.ceilings:
            leg = Leg(await self._stream(request, announcement))
        else:
            wanted, streamed = request.max_tokens, self._streamed
            async with metered(ctx.ceilings, self.model, self._sizer, wanted, streamed) as held:
                capped = structs.replace(request, max_tokens=held.cap)
                leg = Leg(await self._stream(capped, announcement), capped_by=held.capped_by)
                held.usage = leg.reply.usage
        if leg.reply.out_of_credits:
            leg.capped_by = "credits"
        if leg.reply.cut_off and leg.capped_by == "budget":
            leg.budget = ctx.run.options.budget
        return leg

    async def _stream(self, request: Request, announcement: LegStart | None) -> Reply:
        self._ctx.partial.clear()
        if announcement:
            self._ctx.emit(announcement)
        await self.model.prepare(self._on_progress)
        if self._ctx.run.journal.shared:
            await self._ctx.run.journal.confirm()
        reply = await self.model.stream(request, self._on_delta)
        if _only_reasons(reply) and request.messages[-1].role == "user":
            error = ModelError(f"'{self.model.name}' reasoned, but gave no answer.", "unavailable")
            error.billed = reply
            raise error
        return counted(reply, self.model, self._sizer)

    def _pay_for(self, number: int, refusal: Reply, seconds: float) -> None:
        self._ctx.charge(counted(refusal, self.model, self._sizer).usage)
        self._ctx.emit(_end_of(number, Leg(refusal, round(seconds, 6))))

    def _on_delta(self, kind: DeltaKind, text: str) -> None:
        self._streamed.append(text)
        if kind == "message":
            self._ctx.partial.append(text)
            kind = self._delta_type
        self._ctx.emit(Delta(kind, text))

    def _on_progress(self, label: str, done: int, total: int | None) -> None:
        self._ctx.emit(Progress(label, done, total))

    def _back_off(self, error: ModelError, tries: int) -> float | None:
        """How long to wait before the same model is tried again, if it should be."""
        if not error.retryable or tries >= self.model.tries:
            return None
        if error.retry_after is not None:
            return error.retry_after if error.retry_after <= _LONGEST_WAIT_SECONDS else None
        ceiling = min(_FIRST_WAIT_SECONDS * 2.0 ** (tries - 1), _LONGEST_BACK_OFF_SECONDS)
        return ceiling * random.uniform(0.75, 1)


def _only_reasons(reply: Reply) -> bool:
    """After tool results, a model may rightly have nothing to add; after a question it may not."""
    parts = reply.message.parts
    return bool(parts) and not reply.cut_off and all(type(part) is Reasoning for part in parts)


def _end_of(number: int, leg: Leg) -> LegEnd:
    reply = leg.reply
    end = LegEnd(number, reply.model, reply.usage, leg.seconds, len(reply.message.calls))
    end.cached_tokens, end.estimated = reply.cached_tokens, not reply.counted
    return end


def _why_no_more(error: ModelError, tries: int) -> str:
    if error.retryable and (error.retry_after or 0) > _LONGEST_WAIT_SECONDS:
        return f" (The provider asks for a wait of {error.retry_after:.0f} s; resume the run then.)"
    return f" (Tried {tries} times.)" if tries > 1 else ""


def _show_verbose_log() -> None:
    log = logging.getLogger("plait.verbose")
    log.setLevel(logging.INFO)
    if not log.hasHandlers():
        log.addHandler(logging.StreamHandler())
