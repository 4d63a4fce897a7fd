"""An account's credits as a ceiling. Its runs and relayed calls, in every process, share it."""

import asyncio
from contextlib import suppress
from weakref import WeakValueDictionary

from plait.engine.budget import Account, InputSize, within
from plait.models.messages import Usage
from plait.models.model import Model
from plait.store import ledger
from plait.store.accounts import account_of
from plait.store.database import database

# Nothing tells this process that another has settled, or that the account was topped up.
_SECONDS_BETWEEN_LOOKS = 0.05


class _Queue:
    """Calls take their turns, so a large one is not starved and only the first one polls."""

    def __init__(self) -> None:
        self.turn = asyncio.Lock()
        self.settled = asyncio.Event()


_queues: WeakValueDictionary[tuple[object, str], _Queue] = WeakValueDictionary()


def is_metered(account: str | None) -> bool:
    return ledger.balance_of(database(), account_of(account)) is not None if account else False


class Credits(Account):
    def __init__(self, account: str) -> None:
        super().__init__("credits", 0, lambda: -ledger.dollars(self._balance().left))
        self._account = account = account_of(account)
        self._queue = _queues.setdefault((asyncio.get_running_loop(), account), _Queue())

    async def hold(self, model: Model, size: InputSize, wanted: int) -> tuple[str, int]:
        async with self._queue.turn:
            while not (held := self._try_to_hold(model, size, wanted)):
                self._queue.settled.clear()
                with suppress(TimeoutError):
                    async with asyncio.timeout(_SECONDS_BETWEEN_LOOKS):
                        await self._queue.settled.wait()
                ledger.settle_abandoned(database(), self._account)
            return held

    def settle(self, hold: str, usage: Usage | None) -> None:
        ledger.settle(database(), hold, _charge(usage) if usage else None)
        self._queue.settled.set()

    def _try_to_hold(self, model: Model, size: InputSize, wanted: int) -> tuple[str, int] | None:
        """None while other calls hold what this one needs."""
        balance, (input_cost, rate) = self._balance(), self.prices(model, size)
        left = ledger.dollars(balance.left) - input_cost
        cap = within(self.tokens_in(left, rate), wanted, self.reason)
        amount = min(ledger.units(input_cost + cap * rate), balance.left)
        if amount > balance.left - balance.held:
            return None
        if_lost = _charge(size.billed(model, 0))
        hold = ledger.reserve(database(), self._account, model.name, amount, if_lost)
        return (hold, cap) if hold else None

    def _balance(self) -> ledger.Balance:
        return ledger.balance_of(database(), self._account) or ledger.Balance(0, 0, 0)


def credits_of(account: str | None) -> Credits | None:
    return Credits(account) if account and is_metered(account) else None


def _charge(usage: Usage) -> ledger.Charge:
    return ledger.Charge(usage.input_tokens, usage.output_tokens, ledger.units(usage.cost_usd or 0))
