"""`pytest -p tests.kit.on_postgres` runs any tests with the store on PostgreSQL."""

import pytest

from tests.kit.postgres import postgres

__all__ = ["on_postgres", "postgres"]


@pytest.fixture(autouse=True)
def on_postgres(postgres, home, monkeypatch):
    """The store is a new database, for this process and those that it starts."""
    monkeypatch.setenv("PLAIT_DATABASE_URL", url := postgres.new_database())
    yield url
    postgres.drop_database(url)  # Its files are far quicker to delete before they reach the disk.
