"""Ceilings on tokens and money. A call reserves the most that it could cost before it starts."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from plait.engine.outcome import Reason
from plait.models.messages import Usage
from plait.models.model import Model

# The cap when a budget needs one and the model's own is unknown.
DEFAULT_MAX_OUTPUT = 4096
# Less than this is no use as an answer, or as a tool call.
_LEAST_OUTPUT = 16
_ROOM_FOR_A_CALL = 64


@dataclass(frozen=True)
class InputSize:
    """A request's tokens. No tokenizer is at hand, so both are reckoned from its bytes."""

    likely: int
    most: int

    def billed(self, model: Model, output_tokens: int) -> Usage:
        """An estimate, for a call whose usage the provider did not report."""
        usage = Usage(self.likely, output_tokens)
        if rates := model.highest_rates(self.likely):
            usage.cost_usd = self.likely * rates[0] + output_tokens * rates[1]
        return usage


@dataclass(eq=False)
class Ceiling:
    reason: Reason
    amount: float
    spent: Callable[[], float]
    set_aside: float = 0
    """For sparks, and for a lead's answer while its sub-agents work."""
    forfeited: float = 0
    """What attempts that broke off may have cost."""
    on_forfeit: Callable[[], None] | None = None
    holds: dict["Reservation", float] = field(default_factory=dict)
    _line: asyncio.Lock = field(default_factory=asyncio.Lock, init=False)
    _freed: asyncio.Event = field(default_factory=asyncio.Event, init=False)

    @property
    def left(self) -> float:
        return self._unspent - sum(self.holds.values())

    @property
    def _unspent(self) -> float:
        return self.amount - self.spent() - self.set_aside - self.forfeited

    def prices(self, model: Model, size: InputSize) -> tuple[float, float]:
        """What the input, and each output token, would take from this ceiling."""
        if self.reason == "token_budget":
            return size.likely, 1
        input_rate, output_rate = model.highest_rates(size.most) or (float("inf"), 0)
        return size.most * input_rate, output_rate

    def affords(self, model: Model, size: InputSize, *, calls: int = 1, now: bool = True) -> float:
        """Output tokens that fit after paying for `calls` inputs; `now`, beside what is held."""
        input_cost, rate = self.prices(model, size)
        return self.tokens_in((self.left if now else self._unspent) - calls * input_cost, rate)

    def is_crowded(self, model: Model, size: InputSize, wanted: int) -> bool:
        """Whether calls under way hold what this one needs."""
        return bool(self.holds) and self.affords(model, size) < wanted

    async def room_for(self, model: Model, size: InputSize, wanted: int) -> None:
        """Calls wait in line, so that the end of one does not wake them all."""
        async with self._line:
            while self.is_crowded(model, size, wanted):
                self._freed.clear()
                await self._freed.wait()

    def free(self, reservation: "Reservation") -> None:
        if self.holds.pop(reservation, None) is not None:
            self._freed.set()

    @staticmethod
    def tokens_in(left: float, rate: float) -> float:
        return left // rate if rate else float("inf") if left >= 0 else -1


class Account(Ceiling, ABC):
    """A ceiling that other runs draw on too, so that its holds are kept outside this one."""

    @abstractmethod
    async def hold(self, model: Model, size: InputSize, wanted: int) -> tuple[str, int]:
        """The hold, and the output tokens that it pays for. Raises `Exhausted`."""

    @abstractmethod
    def settle(self, hold: str, usage: Usage | None) -> None: ...


class Exhausted(Exception):
    def __init__(self, reason: Reason) -> None:
        self.reason = reason


def within(affordable: float, wanted: int, reason: Reason) -> int:
    """The cap on a call's output. Raises `Exhausted` if it would be of no use."""
    if affordable < min(wanted, _LEAST_OUTPUT):
        raise Exhausted(reason)
    return int(min(wanted, affordable))


def short_of_a_round(ceilings: Sequence[Ceiling], model: Model, size: InputSize) -> Reason | None:
    """The ceiling, if any, that cannot pay for a call with tools and then for an answer."""
    for ceiling in ceilings:
        if ceiling.affords(model, size, calls=2, now=False) < _ROOM_FOR_A_CALL:
            return ceiling.reason
    return None


class Reservation:
    def __init__(self, ceilings: Sequence[Ceiling], model: Model, size: InputSize) -> None:
        self._ceilings = [each for each in ceilings if not isinstance(each, Account)]
        self._account = next((each for each in ceilings if isinstance(each, Account)), None)
        self._hold: str | None = None
        self._model = model
        self._size = size
        self.cap = 0
        self.capped_by: Reason | None = None
        self.usage: Usage | None = None
        """What the account is charged on release."""

    async def take(self, wanted: int | None) -> None:
        """Hold enough for `wanted` output tokens, or for what is left once others have settled."""
        model, size = self._model, self._size
        wanted = wanted or model.max_output or DEFAULT_MAX_OUTPUT
        wanted = min(wanted, model.max_output or wanted)
        while crowded := [each for each in self._ceilings if each.is_crowded(model, size, wanted)]:
            await crowded[0].room_for(model, size, wanted)
        self.cap = wanted
        for ceiling in self._ceilings:
            self._lower(within(ceiling.affords(model, size), wanted, ceiling.reason), ceiling)
        for ceiling in self._ceilings:
            input_cost, rate = ceiling.prices(model, size)
            ceiling.holds[self] = input_cost + self.cap * rate
        if self._account:
            self._hold, cap = await self._account.hold(model, size, self.cap)
            self._lower(cap, self._account)

    def _lower(self, cap: int, ceiling: Ceiling) -> None:
        if cap < self.cap:
            self.cap, self.capped_by = cap, ceiling.reason

    def forfeit(self, output_tokens: int) -> None:
        """Count an attempt that broke off: the provider may bill it, but reported nothing."""
        self.usage = self._size.billed(self._model, min(output_tokens, self.cap))
        for ceiling in self._ceilings:
            input_cost, rate = ceiling.prices(self._model, self._size)
            ceiling.forfeited += input_cost + min(output_tokens, self.cap) * rate
            if ceiling.on_forfeit:
                ceiling.on_forfeit()

    def release(self) -> None:
        for ceiling in self._ceilings:
            ceiling.free(self)
        if self._account and self._hold:
            self._account.settle(self._hold, self.usage)
