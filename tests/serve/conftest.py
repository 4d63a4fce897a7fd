from pathlib import Path

import pytest

from tests.serve.client import Server, new_key

ECHO = """
plait: 1
name: Echo
description: Says it back.
nodes:
  ask: {type: input}
  say: {type: template, text: "You said {{input}}"}
wires: [ask -> say]
"""

HELPER = """
plait: 1
name: Helper
nodes:
  ask: {type: input}
  helper: {type: agent, prompt: The secret prompt., tools: [calculator]}
wires: [ask -> helper]
"""


@pytest.fixture
def serve(cli, write, tmp_path):
    """`serve(*options, helper=TEXT)` writes flows/helper.yaml and starts `plait serve flows`."""
    servers, key = [], new_key("ann")

    def start(*options, inside=(), **flows):
        Path("flows").mkdir(exist_ok=True)
        for name, text in flows.items():
            write(text, f"flows/{name}.yaml")
        log_path = tmp_path / f"serve-{len(servers)}.log"
        with log_path.open("w") as log:
            process = cli.start("serve", "flows", "--port", 0, *options, stderr=log, inside=inside)
        servers.append(Server(process, log_path, key))
        return servers[-1]

    yield start
    for server in servers:
        for connection in server.connections:
            connection.close()
        assert "Traceback" not in str(server.logged())


@pytest.fixture
def server(serve, model):
    """Serves `echo`, which needs no model, and `helper`, an agent on the scripted one."""
    return serve(echo=ECHO, helper=HELPER)
