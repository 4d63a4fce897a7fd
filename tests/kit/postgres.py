"""A real PostgreSQL server on loopback, in a folder of its own."""

from contextlib import closing

import pytest

from scripts.cluster import Missing, Postgres

PASSWORD = "correct-horse-battery"


@pytest.fixture(scope="session")
def postgres():
    pytest.importorskip("psycopg", reason="needs the postgres extra")
    try:
        server = Postgres(PASSWORD, durable=False)
    except Missing as missing:
        pytest.skip(str(missing))
    with closing(server):
        yield server
