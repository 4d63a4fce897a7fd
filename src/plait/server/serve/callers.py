"""Who is calling, and how often they may."""

import re
import time
from dataclasses import dataclass

from plait.server.serve.errors import reject
from plait.store.accounts import Account, account_with_key, digest_of, find_account
from plait.store.database import database
from plait.store.links import Link, link_with_secret

_VISITOR = re.compile(r"(link_\w+)\.([\w-]{16,64})", re.ASCII)
# A visitor's message also takes a few requests to follow, stop and read.
_REQUESTS_PER_MESSAGE = 20


@dataclass(frozen=True, slots=True)
class Caller:
    account: Account
    """Its limits apply, and its credits pay."""
    owner: str
    """Whose runs, sessions and memories these are: the account's name, or `name/link/visitor`."""
    link: Link | None = None
    """A visitor came by this, and may use only its flow."""

    @property
    def approves(self) -> bool:
        return self.account.approver and not self.link

    def may_use(self, flow: str) -> bool:
        return not self.link or self.link.flow == flow


TRIGGER = Caller(Account(""), "")
"""Webhooks and schedules run for the operator, who has no account."""


class Gate:
    def __init__(self) -> None:
        self._buckets: dict[tuple[str, str], tuple[float, float]] = {}

    def admit(self, authorization: str, visitors: bool) -> Caller:
        scheme, _, token = authorization.partition(" ")
        db, token = database(), token.strip()
        if scheme.lower() != "bearer" or not token:
            remedy = "Send the header 'Authorization: Bearer KEY'."
            raise reject(401, "missing_key", "The request has no key.", remedy)
        if visitors and (found := _VISITOR.fullmatch(token)):
            if not (link := link_with_secret(db, found[1])):
                remedy = "Ask whoever shared it for a new one."
                raise reject(401, "invalid_link", "This link is wrong or was revoked.", remedy)
            self._spend("visits", link.id, link.rate * _REQUESTS_PER_MESSAGE, "requests")
            owner = f"{link.account}/{link.id}/{digest_of(found[2])[:24]}"
            return Caller(find_account(db, link.account), owner, link)
        if not (account := account_with_key(db, token)):
            remedy = "Ask the server's operator for a new one."
            raise reject(401, "invalid_key", "The key is wrong or was revoked.", remedy)
        self._spend("account", account.name, account.rate, "requests")
        return Caller(account, account.name)

    def admit_message(self, caller: Caller) -> None:
        """A link's rate counts the runs that its visitors start, and so does its account's."""
        if caller.link:
            self._spend("link", caller.link.id, caller.link.rate, "messages")
            self._spend("account", caller.account.name, caller.account.rate, "requests")

    def _spend(self, kind: str, name: str, per_minute: int, unit: str) -> None:
        if not per_minute:
            return
        now = time.monotonic()
        left, then = self._buckets.get((kind, name), (per_minute, now))
        left = min(per_minute, left + (now - then) * per_minute / 60)
        if left < 1:
            cause = f"The limit of {per_minute:,} {unit} a minute has been reached."
            wait = (1 - left) * 60 / per_minute
            raise reject(429, "rate_limit", cause, "Wait a moment, and try again.", wait)
        self._buckets[kind, name] = left - 1, now
