"""Saved secrets: in the system's keyring, or else in a file that only this user can read.

A setting names a secret as `credential:NAME`, or as `env:NAME` for one in a variable.
"""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from urllib.parse import unquote, urlsplit

import msgspec
from msgspec import Struct

from plait.support import system_keyring
from plait.support.errors import Problem, Refused, shorten, suggest
from plait.support.home import home
from plait.support.secrets import protect

MAX_SECRET_LENGTH = 16_384
HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
# Names are short, and a variable's has no dash, so that a key pasted here is not taken for one.
SECRET_REFERENCE = re.compile(r"(env(?=: *\w{1,64}$)|credential(?=: *.{1,32}$)): *([\w.-]+)")

_FILE = "credentials.json"
_NAME = re.compile(r"\w[\w.-]{0,31}", re.ASCII)
_HOST = re.compile(r"([\w.-]+|\[[0-9a-f:]+\])(:\d+)?")


class Credential(Struct, frozen=True, omit_defaults=True):
    """What may be shown about a saved secret."""

    name: str
    host: str | None = None
    """The one host, with a port if one was given, that the `http` tool sends the secret to."""
    header: str | None = None
    """The header whose whole value the secret is. Set whenever `host` is."""
    in_keyring: bool = False


class _Saved(Struct, frozen=True, omit_defaults=True):
    host: str | None = None
    header: str | None = None
    secret: str | None = None
    keyring_id: str | None = None


def list_credentials() -> list[Credential]:
    return [
        Credential(name, saved.host, saved.header, saved.keyring_id is not None)
        for name, saved in sorted(_read().items())
    ]


def has_credential(name: str) -> bool:
    """It leaves the keyring alone, which may be locked."""
    return name in _read()


def read_secret(name: str) -> str | None:
    """The secret saved as `name`, hidden from now on by `redact`. None if there is none."""
    saved = _read().get(name)
    if saved is None:
        return None
    secret = _from_keyring(name, saved.keyring_id) if saved.keyring_id else saved.secret
    return secret and _protect_with_parts(secret)


def look_up(reference: str) -> str:
    """The secret that `env:NAME` or `credential:NAME` stands for. Other text stands for itself."""
    if not (found := SECRET_REFERENCE.fullmatch(reference)):
        return reference
    source, name = found.groups()
    if source == "credential":
        if secret := read_secret(name):
            return secret
        remedy = f"Save it with `plait credentials set {name}`."
        raise Refused(Problem(f"There is no credential '{name}'.", remedy))
    if not (secret := os.environ.get(name, "").strip()):
        raise Refused(Problem(f"The variable {name} is not set.", "Set it to the key."))
    if not secret.isprintable():
        remedy = "Set it to the key alone."
        raise Refused(Problem(f"The variable {name} is not one line of text.", remedy))
    protect(secret.rpartition(" ")[2])
    return protect(secret)


def save_credential(
    name: str, secret: str, *, host: str | None = None, header: str | None = None
) -> Credential:
    """Save `secret` as `name`, in place of any earlier one."""
    secret = _trimmed(secret)
    host = host and host.lower()
    header = header or (host and "Authorization")
    _check(name, secret, host, header)
    keyring_id = system_keyring.store(secret)
    with _editing() as everything:
        everything[name] = _Saved(host, header, None if keyring_id else secret, keyring_id)
    return Credential(name, host, header, keyring_id is not None)


def remove_credential(name: str) -> None:
    with _editing() as everything:
        if everything.pop(name, None) is None:
            remedy = suggest(name, everything) if everything else "None are saved."
            raise Refused(Problem(f"There is no credential '{shorten(name)}'.", remedy))


def check_secret(secret: str) -> str:
    """`secret` as it would be saved, hidden from now on. Raises `Refused` if it could not be."""
    _check("any", secret := _trimmed(secret), None, None)
    return protect(secret)


def _trimmed(secret: str) -> str:
    return secret.removeprefix("\ufeff").strip()


def _check(name: str, secret: str, host: str | None, header: str | None) -> None:
    problems = []
    if not _NAME.fullmatch(name):
        remedy = "Use up to 32 letters, digits, dots, dashes and underscores."
        problems.append(Problem("That cannot be a credential's name.", remedy))
    if not secret:
        problems.append(Problem("The secret is empty.", "Type it, or pipe it in."))
    elif len(secret) > MAX_SECRET_LENGTH or not secret.isprintable():
        remedy = f"Give one line of text, of at most {MAX_SECRET_LENGTH:,} characters."
        problems.append(Problem("The secret is too long, or is not one line of text.", remedy))
    if host and not _HOST.fullmatch(host):
        problems.append(Problem("The host is not a host name.", "Write it like api.example.com."))
    if header and not host:
        problems.append(Problem("A header needs a host.", "Name the host that may be sent it."))
    if header and not HEADER_NAME.fullmatch(header):
        problems.append(Problem("The header is not a header name.", "Write it like X-Api-Key."))
    if problems:
        raise Refused(*problems)


def _protect_with_parts(secret: str) -> str:
    """A server may echo just the token of `Bearer TOKEN`, or just the password of a URL."""
    protect(secret.rpartition(" ")[2])
    with suppress(ValueError):
        if password := urlsplit(secret).password:
            protect(unquote(protect(password)))
    return protect(secret)


def _read() -> dict[str, _Saved]:
    path = home() / _FILE
    try:
        return msgspec.json.decode(path.read_bytes(), type=dict[str, _Saved])
    except FileNotFoundError:
        return {}
    except OSError as error:
        problem = Problem(f"{error.strerror}.", "Check its permissions.", file=str(path))
    except ValueError:
        remedy = "Restore it, or delete it and save the secrets again."
        problem = Problem("The file is damaged.", remedy, file=str(path))
    raise Refused(problem)


@contextmanager
def _editing() -> Iterator[dict[str, _Saved]]:
    from plait.support.editing import editing

    path = home() / _FILE
    with editing(path, private=True) as draft:
        before = _read()
        after = dict(before)
        yield after
        if path.exists():
            path.chmod(0o600)
        draft.text = msgspec.json.encode(after).decode()
    for name, saved in before.items():
        is_stale = after.get(name) != saved
        if saved.keyring_id and is_stale and not system_keyring.drop(saved.keyring_id):
            logging.getLogger("plait").warning(
                f"warning: The system's keyring still holds the old secret of '{name}'. "
                f"Unlock it, then delete its entry {saved.keyring_id}."
            )


@lru_cache(maxsize=256)
def _from_keyring(name: str, keyring_id: str) -> str:
    if secret := system_keyring.fetch(keyring_id):
        return secret
    remedy = f"Unlock the keyring, or save it again with `plait credentials set {name}`."
    raise Refused(Problem(f"The system's keyring did not give up the secret '{name}'.", remedy))
