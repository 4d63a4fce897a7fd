"""Flows as tools, called by the official MCP client."""

import asyncio
import subprocess
import sys
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client

from tests.kit.scripted import fail, say
from tests.kit.waiting import eventually
from tests.serve.client import read
from tests.serve.conftest import ECHO
from tests.serve.flows import PLAIN, REVIEW, SHAPED

both_eras = pytest.mark.parametrize("mode", ["auto", "legacy"])


@pytest.fixture
def server(serve, model):
    return serve(echo=ECHO, plain=PLAIN, review=REVIEW, shaped=SHAPED, **{"größe v1.2": ECHO})


@asynccontextmanager
async def connected(server, mode):
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {server.key}"}) as http,
        Client(streamable_http_client(f"{server.url}/mcp", http_client=http), mode=mode) as client,
    ):
        yield client


@both_eras
async def test_flows_are_tools(server, model, mode):
    async def ask(tool, **arguments):
        return await client.call_tool(tool, {"message": "Hi"} | arguments)

    async with connected(server, mode) as client:
        echo, odd, *_ = (await client.list_tools()).tools
        assert (echo.name, echo.description) == ("echo", "Says it back.")
        assert echo.input_schema["required"] == ["message"]
        assert odd.name.isascii() and (await ask(odd.name)).content[0].text == "You said Hi"

        model.script(say("One", reasoning="Private"), "Two", '{"a": 1}')
        assert "Private" not in str(await ask("plain", session="s"))
        await ask("plain", session="s")
        assert model.requests[1].messages[2]["content"] == "One"
        assert (await ask("shaped")).structured_content["data"] == {"a": 1}

        model.script(say("Cut", finish="length"), fail(400, "Upstream secret"))
        assert "max_tokens" in (await ask("plain")).content[1].text
        failed, waiting = await ask("plain"), await ask("review")
        assert failed.is_error and "Upstream secret" not in str(failed)
        assert waiting.is_error and waiting.structured_content["run"] in waiting.content[0].text
        assert (await ask("echo", message=3)).is_error and (await ask("echo", message="")).is_error
        with pytest.raises(MCPError, match="no tool"):
            await ask("nothing")


@both_eras
async def test_a_client_that_leaves_stops_the_run(server, model, mode):
    model.script(say("On and on", hang=True))
    async with connected(server, mode) as client:
        calling = asyncio.create_task(client.call_tool("plain", {"message": "Hi"}))
        await asyncio.to_thread(eventually, lambda: model.requests)
        calling.cancel()
        await asyncio.wait([calling])
    eventually(lambda: server.get("/api/runs")[0]["status"] == "stopped")


def test_bad_requests_get_json_rpc_errors(server):
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    small = server.account("bob", max_request_bytes=1)
    for client, status in ((server.using("wrong"), 401), (small, 413), (server, 400)):
        told = read(client.send("POST", "/mcp", "{]", headers), status)
        assert told["jsonrpc"] == "2.0" and told["error"]["code"] < 0
    for wrong in ({}, {"Content-Type": "text/plain"}):
        told = read(server.send("POST", "/mcp", "{}", wrong), 415)
        assert "Content-Type: application/json" in told["error"]["message"]


def test_the_sdk_is_not_imported_at_start_up():
    code = "import sys, plait.server.serve.process; sys.exit('mcp' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
