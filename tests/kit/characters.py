"""For tests of characters."""

import pytest

from plait.search import meaning


@pytest.fixture(autouse=True)
def by_words_alone(monkeypatch):
    """As without the `knowledge` extra. A command that a test runs downloads nothing."""
    monkeypatch.setattr(meaning, "extra_is_installed", lambda: False)
    monkeypatch.setattr(meaning, "_model", meaning._Model())
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
