"""A kept connection that the server has given up on."""

import asyncio

import pytest

from plait.models import ModelError
from tests.models.wire import ask, configure, written


@pytest.fixture
async def llama_like(home):
    """Answers the first `answers` connections once each, and drops what else it is sent."""
    state = {"connections": 0, "answers": 0}
    body = b"".join(written("openai-chat", "Hello"))

    async def handle(reader, writer):
        state["connections"] += 1
        await reader.readuntil(b'"stream"')
        if state["connections"] <= state["answers"]:
            writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body))
            while (data := await reader.read(65_536)) and b"POST" not in data:
                pass
        writer.close()

    server = await asyncio.start_server(handle, "127.0.0.1", 0)
    configure(home, f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1")
    yield state
    server.close()


async def test_the_request_is_sent_again_on_a_new_connection(llama_like):
    llama_like["answers"] = 100
    await asyncio.gather(ask(), ask(), ask())
    assert [(await ask()).message.text for _ in range(5)] == ["Hello"] * 5


@pytest.mark.parametrize("answers", [0, 1])
async def test_a_new_connection_that_breaks_is_a_failure(llama_like, answers):
    llama_like["answers"] = answers
    with pytest.raises(ModelError, match="broke"):
        for _ in range(2):
            await ask()
    assert llama_like["connections"] == answers + 1
