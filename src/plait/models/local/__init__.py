"""Open models that run on this machine, with no key or account."""

from plait.models.local.model import fetch_gguf, open_local

__all__ = ["fetch_gguf", "open_local"]
