"""Carries a provider's own data, such as a thinking signature, to the caller and back.

It goes into the next request to the provider as it is, so only what this server signed is taken.
"""

import hmac
import os
from base64 import b64decode, b64encode
from functools import lru_cache
from pathlib import Path

import msgspec
from filelock import FileLock
from msgspec import structs

from plait.models.messages import Message, Opaque, Part, Reasoning, Text, ToolCall
from plait.support.files import write_atomically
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
    return hmac.digest(_key(home()), b"%b\n%b" % (origin.encode(), content), "sha256")


@lru_cache(maxsize=1)
def _key(folder: Path) -> bytes:
    """It is kept, so that a tool loop survives a restart of the server."""
    path = folder / "seals.key"
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            write_atomically(path, os.urandom(32), mode=0o600)
        return path.read_bytes()
