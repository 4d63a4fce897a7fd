"""Accounts' credits, in whole billionths of a dollar. A call is held for first, then settled."""

import os
import time
from decimal import ROUND_CEILING, Decimal, InvalidOperation
from typing import NamedTuple

from msgspec import Struct

from plait.store.database import Database, StoreError
from plait.store.drivers import is_alive, this_driver
from plait.store.retries import insist
from plait.support.errors import Problem, Refused, shorten

UNITS_PER_DOLLAR = 10**9
_LARGEST_TOP_UP = 1_000_000


class Balance(NamedTuple):
    """In units; `dollars` converts them."""

    granted: int
    left: int
    held: int
    """The part of `left` that calls under way have reserved."""

    @property
    def spent(self) -> int:
        return self.granted - self.left


class Charge(NamedTuple):
    input_tokens: int
    output_tokens: int
    units: int


class ModelUsage(Struct):
    model: str
    calls: int
    input_tokens: int
    output_tokens: int
    cost_usd: float


def units(usd: float | str) -> int:
    """Rounded up, so that no call is free by being small."""
    # A float's error lies beyond the twelfth place, and must not tip the rounding.
    exact = Decimal(usd if isinstance(usd, str) else f"{usd:.12f}")
    return int((exact * UNITS_PER_DOLLAR).to_integral_value(ROUND_CEILING))


def dollars(amount: int) -> float:
    return amount / UNITS_PER_DOLLAR


def read_amount(usd: float | str) -> int:
    """The units in a sum that a person typed. Raises `Refused`."""
    try:
        if 0 <= Decimal(str(usd)) <= _LARGEST_TOP_UP:
            return units(str(usd))
    except InvalidOperation:
        pass
    remedy = f"Give US dollars from 0 to {_LARGEST_TOP_UP:,}, such as 5 or 0.50."
    raise Refused(Problem(f"The credits cannot be '{shorten(str(usd))}'.", remedy))


def top_up(db: Database, account: str, usd: float | str) -> Balance:
    """Add credits. From its first top-up, even of 0, an account is metered."""
    amount = read_amount(usd)
    with db.transaction(durable=True):
        [row] = db.execute(
            "INSERT INTO credits VALUES (?, ?, ?, 0) ON CONFLICT (account) DO UPDATE SET "
            "granted = credits.granted + excluded.granted, "
            "balance = credits.balance + excluded.balance RETURNING granted, balance, held",
            (account, amount, amount),
        )
    return Balance(*row)


def balance_of(db: Database, account: str) -> Balance | None:
    """None for an account that was never given credits, and so is unmetered."""
    rows = db.execute("SELECT granted, balance, held FROM credits WHERE account = ?", (account,))
    return Balance(*rows[0]) if rows else None


def usage_of(db: Database, account: str) -> list[ModelUsage]:
    """All that the account was charged, by model, dearest first."""
    rows = db.execute(
        "SELECT model, SUM(calls), SUM(input_tokens), SUM(output_tokens), SUM(amount) AS total "
        "FROM credit_usage WHERE account = ? GROUP BY model ORDER BY total DESC, model",
        (account,),
    )
    return [
        ModelUsage(model, int(calls), int(read), int(written), dollars(int(total)))
        for model, calls, read, written, total in rows
    ]


def reserve(db: Database, account: str, model: str, amount: int, if_lost: Charge) -> str | None:
    """Hold `amount`, if that much is free. `if_lost` is charged should this process die."""
    hold, driver = os.urandom(12).hex(), this_driver(db)
    try:
        with db.transaction(alone=False):
            if not db.execute(
                "UPDATE credits SET held = held + ? WHERE account = ? AND balance - held >= ? "
                "RETURNING held",
                (amount, account, amount),
            ):
                return None
            db.execute(
                "INSERT INTO credit_holds VALUES (?, ?, ?, ?, ?, ?, ?)",
                (hold, account, model, amount, if_lost.input_tokens, if_lost.units, driver),
            )
    except StoreError:  # It may have been committed all the same.
        settle(db, hold, None)
        raise
    return hold


def settle(db: Database, hold: str, charge: Charge | None) -> None:
    """End a hold, once. A charge may exceed it, but takes nothing that other calls hold."""
    insist(db, lambda db: _settle(db, hold, charge))


def _settle(db: Database, hold: str, charge: Charge | None) -> None:
    with db.transaction(alone=False):
        ending = "DELETE FROM credit_holds WHERE id = ? RETURNING account, model, amount"
        for account, model, amount in db.execute(ending, (hold,)):
            [(free,)] = db.execute(
                "UPDATE credits SET held = held - ? WHERE account = ? RETURNING balance - held",
                (amount, account),
            )
            if charge:
                _take(db, account, model, charge._replace(units=min(charge.units, free)))


def settle_abandoned(db: Database, account: str | None = None) -> None:
    """Settle the holds of processes that died. The input was sent, so that much is charged."""
    where, values = ("WHERE account = ?", (account,)) if account else ("", ())
    for (driver,) in db.execute(f"SELECT DISTINCT driver FROM credit_holds {where}", values):
        if driver != this_driver(db) and not is_alive(db, driver):
            left = "SELECT id, input_tokens, input_cost FROM credit_holds WHERE driver = ?"
            for hold, tokens, cost in db.execute(left, (driver,)):
                settle(db, hold, Charge(tokens, 0, cost))


def _take(db: Database, account: str, model: str, charge: Charge) -> None:
    db.execute(
        "UPDATE credits SET balance = balance - ? WHERE account = ?", (charge.units, account)
    )
    db.execute(
        "INSERT INTO credit_usage VALUES (?, ?, ?, 1, ?, ?, ?) "
        "ON CONFLICT (account, day, model) DO UPDATE SET calls = credit_usage.calls + 1, "
        "input_tokens = credit_usage.input_tokens + excluded.input_tokens, "
        "output_tokens = credit_usage.output_tokens + excluded.output_tokens, "
        "amount = credit_usage.amount + excluded.amount",
        (account, time.strftime("%Y-%m-%d", time.gmtime()), model, *charge),
    )
