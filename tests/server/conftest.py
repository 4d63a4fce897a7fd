import pytest

from tests.kit.needs import front_end
from tests.server.client import Studio


@pytest.fixture
def studio(cli):
    front_end()
    client = Studio(cli.start("studio", "--port", 0, "--no-open"))
    yield client
    for connection in client.connections:
        connection.close()
