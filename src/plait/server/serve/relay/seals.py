"""Carries a provider's own data, such as a thinking signature, to the caller and back.

It goes into the next request to the provider as it is, so only what this server signed is taken.
"""

import hmac
import os
from base64 import b64decode, b64encode
from functools import lru_cache

import msgspec
from msgspec import structs

from plait.models.messages import Message, Opaque, Part, Reasoning, Text, ToolCall
from plait.store.database import Database, database
from plait.support.home import home

_SIGNATURE_BYTES = 32


def seal(reply: Message, origin: str) -> str | None:
    """None if the reply's text and calls are all that its provider needs back."""
    if not (reply.calls and any(getattr(part, "opaque", None) for part in reply.parts)):
        return None
    content = msgspec.json.encode(_stamped(reply, ""))  # The origin names the provider's host.
    return b64encode(_signature(content, origin) + content).decode()


def unseal(sealed: str, origin: str) -> Message | None:
    """None unless this server sealed it, for the same model."""
    try:
        data = b64decode(sealed)
    except ValueError:
        return None
    signature, content = data[:_SIGNATURE_BYTES], data[_SIGNATURE_BYTES:]
    if not hmac.compare_digest(signature, _signature(content, origin)):
        return None
    return _stamped(msgspec.json.decode(content, type=Message), origin)


def _stamped(message: Message, origin: str) -> Message:
    def stamp(part: Part) -> Part:
        if isinstance(part, Text | Reasoning | ToolCall) and part.opaque:
            return structs.replace(part, opaque=Opaque(origin, part.opaque.data))
        return part

    return Message(message.role, tuple(map(stamp, message.parts)))


def _signature(content: bytes, origin: str) -> bytes:
    return hmac.digest(_key(database()), b"%b\n%b" % (origin.encode(), content), "sha256")


@lru_cache(maxsize=1)
def _key(db: Database) -> bytes:
    """It is in the store, so that a tool loop may go on after a restart, or on another server."""
    file = home() / "seals.key"  # Where 0.1.0 kept it.
    secret = file.read_bytes() if file.exists() else os.urandom(32)
    db.execute("INSERT INTO seal_key VALUES (1, ?) ON CONFLICT DO NOTHING", (secret,))
    return bytes(db.execute("SELECT secret FROM seal_key")[0][0])
