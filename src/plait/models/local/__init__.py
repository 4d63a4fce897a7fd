"""Open models that run on this machine, with no key or account."""

from plait.models.local.model import open_local

__all__ = ["open_local"]
