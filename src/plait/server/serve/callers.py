"""Who is calling, and how often they may."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from plait.server.serve.errors import reject
from plait.store import rates
from plait.store.accounts import Account, account_with_key, digest_of, find_account
from plait.store.database import StoreError, database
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

    def owner_for(self, user: str | None) -> str:
        """Whose sessions and memories a request means. An app names the user that it acts for."""
        return f"{self.owner}/user/{user}" if user else self.owner

    def may_use(self, flow: str) -> bool:
        return not self.link or self.link.flow == flow


TRIGGER = Caller(Account(""), "")
"""Webhooks and schedules run for the operator, who has no account."""


def admit(authorization: str, visitors: bool) -> Caller:
    scheme, _, token = authorization.partition(" ")
    db, token = database(), token.strip()
    if scheme.lower() != "bearer" or not token:
        remedy = "Send the header 'Authorization: Bearer KEY'."
        raise reject(401, "missing_key", "The request has no key.", remedy)
    if visitors and (found := _VISITOR.fullmatch(token)):
        if not (link := link_with_secret(db, found[1])):
            remedy = "Ask whoever shared it for a new one."
            raise reject(401, "invalid_link", "This link is wrong or was revoked.", remedy)
        _spend(link.id, "visits", link.rate * _REQUESTS_PER_MESSAGE)
        owner = f"{link.account}/{link.id}/{digest_of(found[2])[:24]}"
        return Caller(find_account(db, link.account), owner, link)
    if not (account := account_with_key(db, token)):
        remedy = "Ask the server's operator for a new one."
        raise reject(401, "invalid_key", "The key is wrong or was revoked.", remedy)
    _spend(account.name, "requests", account.rate)
    return Caller(account, account.name)


def admit_message(caller: Caller) -> None:
    """A link's rate counts the runs that its visitors start, and so does its account's."""
    if caller.link:
        _spend(caller.link.id, "messages", caller.link.rate)
        _spend(caller.account.name, "requests", caller.account.rate)


def _spend(subject: str, kind: Literal["requests", "visits", "messages"], per_minute: int) -> None:
    # A store that takes no write starts no run either, and what it holds may still be read.
    with suppress(StoreError):
        if per_minute and (wait := rates.spend(database(), subject, kind, per_minute)):
            unit = "messages" if kind == "messages" else "requests"
            cause = f"The limit of {per_minute:,} {unit} a minute has been reached."
            raise reject(429, "rate_limit", cause, "Wait a moment, and try again.", wait)
