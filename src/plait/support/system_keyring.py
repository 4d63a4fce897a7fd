"""The system's keyring, which may be missing, locked, or asking for its password on a screen."""

import logging
import threading
import time
import uuid
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress

SERVICE = "plait"
_SECONDS_BEFORE_A_NOTICE = 3
_SECONDS_TO_UNLOCK = 30
_SECONDS_BEFORE_ASKING_AGAIN = 5

_unanswered: Future[str | None] | None = None
_denied_until: dict[str, float] = {}


def store(secret: str) -> str | None:
    """The secret's id in the keyring, or None if no keyring took it."""
    import keyring

    keyring_id = uuid.uuid4().hex

    def store_and_read_back() -> str | None:
        keyring.set_password(SERVICE, keyring_id, secret)
        return keyring.get_password(SERVICE, keyring_id)

    return keyring_id if _ask(store_and_read_back) == secret else None


def fetch(keyring_id: str) -> str | None:
    """A denial stands for a moment, so that a dismissed prompt does not return for every model."""
    import keyring

    if time.monotonic() < _denied_until.get(keyring_id, 0):
        return None
    secret = _ask(lambda: keyring.get_password(SERVICE, keyring_id))
    if secret is None:
        _denied_until[keyring_id] = time.monotonic() + _SECONDS_BEFORE_ASKING_AGAIN
    return secret


def drop(keyring_id: str) -> bool:
    """Whether the keyring is now without the secret."""
    import keyring

    def delete() -> str:
        if keyring.get_password(SERVICE, keyring_id) is not None:
            keyring.delete_password(SERVICE, keyring_id)
        return keyring_id

    return _ask(delete) is not None


def _ask(question: Callable[[], str | None]) -> str | None:
    """None if the keyring fails, or stays silent: it would wait at its prompt for ever."""
    global _unanswered
    if _unanswered and not _unanswered.done():
        return None
    answer: Future[str | None] = Future()

    def work() -> None:
        result = None
        with suppress(Exception):  # Backends raise their platforms' own exceptions too.
            result = question()
        answer.set_result(result)

    threading.Thread(target=work, daemon=True).start()
    if not wait([answer], _SECONDS_BEFORE_A_NOTICE).done:
        notice = "Waiting up to %d s for the system's keyring. It may be asking to be unlocked."
        logging.getLogger("plait").warning(notice, _SECONDS_TO_UNLOCK)
        if not wait([answer], _SECONDS_TO_UNLOCK).done:
            _unanswered = answer
            return None
    return answer.result()
