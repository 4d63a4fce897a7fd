"""Reads providers' errors, so that each gets its own remedy and only passing ones are retried."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import msgspec

from plait.models.messages import Reply
from plait.models.model import ErrorKind, ModelError
from plait.support.errors import shorten
from plait.support.secrets import redact

_LONGEST_MESSAGE = 600
NO_CREDITS = "credits_exhausted"
"""The code of a relay's error for an empty account."""

_EXPLANATIONS: dict[ErrorKind, tuple[str, str]] = {
    "unavailable": ("is unavailable", "Try again later, or give the agent a fallback."),
    "rate_limit": ("is rate limited", "Try again later, or lower the model's concurrency."),
    "auth": ("was denied access", "Check its API key."),
    "not_found": ("was not found", "Check its model_id and base_url."),
    "quota": ("has no quota left", "Check the plan and billing with the provider."),
    "credits": ("needs more credits", "Ask the relay's operator to top up your account."),
    "context": (
        "was sent more than its context holds",
        "Shorten the input or the history, or choose a larger model.",
    ),
    "refusal": ("refused to answer", "Reword the request, or choose another model."),
    "invalid": ("failed", ""),
}

RELAY_REMEDIES: dict[ErrorKind, str] = {
    "auth": "If its key has changed, run `plait login URL` again.",
    "not_found": "`plait models list relay` shows what it lends.",
}

# Statuses mislead: a bad key can be a 400, and an empty account a 429. The first match wins.
_SIGNS: tuple[tuple[ErrorKind, str], ...] = (
    (
        "quota",
        r"insufficient[_ ](quota|balance|credits)|credit balance|billing_(error|hard_limit)"
        r"|PerDay|spending limit|usage limits",
    ),
    ("rate_limit", r"rate[_ ]limit|RESOURCE_EXHAUSTED"),
    ("quota", r"exceeded your current quota"),
    (
        "context",
        r"context[_ ](length|window|size|limit)|prompt is too long|maximum prompt length"
        r"|exceeds the maximum number of tokens|request_too_large|reduce the length",
    ),
    (
        "auth",
        r"(invalid|incorrect)[_ ](x-)?api[_ -]key|api[_ ]key[_ ](not valid|invalid|expired)"
        r"|authentication_error|permission_error",
    ),
    ("refusal", r"content[_ ](filter|policy|management)|invalid_prompt|flagged"),
    ("not_found", r"model_not_found|not_found_error|invalid model|model not exist"),
    # Groq turns a model's malformed tool call into an error; another try usually mends it.
    ("unavailable", r"tool_use_failed|overloaded"),
    ("invalid", r"invalid_request_error|INVALID_ARGUMENT"),
)
_STATUSES: dict[int, ErrorKind] = {
    401: "auth",
    402: "quota",
    403: "auth",
    404: "not_found",
    408: "unavailable",
    409: "unavailable",
    413: "context",
    429: "rate_limit",
}


class Failure(Exception):
    """What went wrong, in the provider's words, before it is known which model to blame."""

    def __init__(
        self, kind: ErrorKind, detail: str, *, wait: float | None = None, remedy: str | None = None
    ) -> None:
        super().__init__(detail)
        self.kind = kind
        self.detail = detail
        self.wait = wait
        self.remedy = remedy
        self.billed: Reply | None = None

    def blame(self, subject: str) -> ModelError:
        what, remedy = _EXPLANATIONS[self.kind]
        # Redact before shortening, which could cut a key in two.
        detail = shorten(redact(self.detail), _LONGEST_MESSAGE)
        stop = "" if detail.endswith((".", "!", "?", "…")) else "."
        text = f"{subject} {what}: {detail}{stop} {self.remedy or remedy}"
        error = ModelError(text.rstrip(), self.kind, self.wait)
        error.detail, error.billed = detail, self.billed
        return error


def from_response(status: int, headers: Mapping[str, str], body: bytes) -> Failure:
    if 300 <= status < 400:
        detail = f"it redirects to {headers.get('Location', 'another address')}"
        return Failure("not_found", detail, remedy="Put the final address in base_url.")
    text = body.decode(errors="replace")
    try:
        message = _message(msgspec.json.decode(text))
    except (ValueError, RecursionError):
        message = re.sub(r"<[^<>]*>", " ", text)
    detail = f"{message.strip() or 'no reason given'} (HTTP {status})"
    return Failure(_kind(status, text), detail, wait=_wait(headers, text))


def from_stop_reason(reason: str | None) -> Failure:
    """The provider ended a reply for a reason that leaves it unfinished."""
    return Failure("unavailable", f"it stopped in mid-reply ({reason})")


def from_stream(error: Any) -> Failure:
    """An error that arrived inside a successful response."""
    text = msgspec.json.encode(error).decode()
    status = re.search(r'"(?:status_)?code":"?([45]\d\d)\b', text)
    return Failure(
        _kind(int(status[1]) if status else None, text), _message(error), wait=_wait({}, text)
    )


def _kind(status: int | None, text: str) -> ErrorKind:
    if re.search(rf'"code":\s*"{NO_CREDITS}"', text):
        return "credits"
    by_status = _STATUSES.get(status or 0)
    if by_status in ("auth", "quota", "not_found") and status != 403:
        return by_status
    signs = (kind for kind, sign in _SIGNS if re.search(sign, text, re.IGNORECASE))
    sign = next(signs, "invalid" if status else "unavailable")
    if status == 429:
        return "quota" if sign == "quota" else "rate_limit"
    if status and status >= 500:
        return "context" if sign == "context" and "deadline" not in text else "unavailable"
    if status == 413:
        return "context"
    return by_status if by_status and sign == "invalid" else sign


def _message(error: Any) -> str:
    match error:
        case str():
            return error
        case {"message": str(message), "metadata": {"raw": str(upstream)}}:
            return f"{message}: {upstream}"
        case (
            {"error": str() | dict() as inner}
            | {"message": str() as inner}
            | {"detail": str() as inner}
            | [inner]
        ):
            return _message(inner)
    return msgspec.json.encode(error).decode()


def _wait(headers: Mapping[str, str], text: str) -> float | None:
    """The seconds that the provider asks for before another try."""
    number = r"\d{1,9}(?:\.\d+)?"
    if re.fullmatch(number, milliseconds := headers.get("retry-after-ms", "")):
        return float(milliseconds) / 1000
    if re.fullmatch(number, after := headers.get("Retry-After", "")):
        return float(after)
    if after:
        from email.utils import parsedate_to_datetime

        with suppress(ValueError, OverflowError):
            return max(0, parsedate_to_datetime(after).timestamp() - time.time())
    delay = re.search(rf'"retryDelay":\s*"({number})s"', text)
    return float(delay[1]) if delay else None
