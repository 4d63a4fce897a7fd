import pytest

from plait.models.providers import PROVIDERS


@pytest.fixture(autouse=True)
def no_developer_addresses(monkeypatch):
    for provider in PROVIDERS.values():
        if provider.url_variable:
            monkeypatch.delenv(provider.url_variable, raising=False)
