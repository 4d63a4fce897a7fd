"""Finds the keys that entries and providers refer to."""

import os

from plait.models.providers import Provider
from plait.models.settings import SECRET_REFERENCE
from plait.support.credentials import read_secret
from plait.support.errors import Problem, Refused
from plait.support.secrets import protect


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


def key_reference(provider: Provider) -> str | None:
    """Where this provider's key is: its usual variable, or a credential of its name."""
    for variable in provider.key_variables:
        if os.environ.get(variable, "").strip():
            return f"env:{variable}"
    return f"credential:{provider.name}" if read_secret(provider.name) else None
