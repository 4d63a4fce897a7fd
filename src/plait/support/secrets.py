"""Keeps the secrets that this process has read out of everything it writes."""

import threading

# A shorter value is a placeholder such as "ollama"; hiding it would garble ordinary text.
_SHORTEST_SECRET = 8
MASK = "[hidden]"

_known: tuple[str, ...] = ()
_adding = threading.Lock()


def protect(secret: str) -> str:
    """Remember `secret`, so that `redact` hides it from now on. Returns it."""
    global _known
    if len(secret) >= _SHORTEST_SECRET and secret not in _known:
        with _adding:
            _known = tuple(sorted((*_known, secret), key=len, reverse=True))
    return secret


def redact(text: str) -> str:
    for secret in _known:
        text = text.replace(secret, MASK)
    return text
