import pytest

from tests.server.client import Studio


@pytest.fixture
def studio(cli):
    client = Studio(cli.start("studio", "--port", 0, "--no-open"))
    yield client
    for connection in client.connections:
        connection.close()
