"""Three protocols against a real llama.cpp server and a real, very small model."""

import json
import re
import subprocess
import sys

import pytest

from plait.models import ModelError
from plait.models.messages import Message, Text, ToolCall, ToolResult, ToolSpec
from tests.kit.large import needs_large_model
from tests.kit.needs import program
from tests.kit.waiting import eventually
from tests.models.wire import ask, configure, user

KEY = "the-llama-server-key"
FETCH = """
from plait.models.local.cache import fetch
print(fetch("local/HuggingFaceTB/SmolLM2-135M-Instruct:Q8_0", lambda *_: None)[1])
"""
NUMBERS = {"type": "object", "properties": {"a": {"type": "integer"}, "b": {"type": "integer"}}}


@pytest.fixture(scope="module")
def llama_server(tmp_path_factory):
    server = program("llama-server")
    needs_large_model()
    log = tmp_path_factory.mktemp("llama") / "log"
    weights = subprocess.check_output([sys.executable, "-c", FETCH], text=True).strip()
    options = ["--port", "0", "--api-key", KEY, "-c", "512", "-np", "1", "-t", "1", "--jinja"]
    with log.open("w") as output:
        process = subprocess.Popen([server, "-m", weights, *options], stdout=output, stderr=output)
    with process:
        try:
            ready = r"listening on (http://127\.0\.0\.1:\d+)"
            yield eventually(lambda: re.search(ready, log.read_text()), 60)[1] + "/v1"
        finally:
            process.kill()


@pytest.fixture(autouse=True, params=["openai-chat", "openai-responses", "anthropic"])
def api(request, home, llama_server, monkeypatch):
    monkeypatch.setenv("KEY", KEY)
    configure(home, llama_server, request.param, api_key="env:KEY")
    return request.param


async def test_it_streams_an_answer_and_counts_tokens():
    deltas = []
    question = [user("What is the capital of France?")]
    reply = await ask(
        messages=question, deltas=deltas, temperature=0, max_tokens=40, system="Be brief."
    )
    assert "Paris" in reply.message.text == "".join(text for _, text in deltas)
    assert reply.usage.input_tokens > 10 and 0 < reply.usage.output_tokens <= 40


async def test_the_cap_cuts_a_reply_off():
    reply = await ask(messages=[user("Tell a long story.")], temperature=0, max_tokens=16)
    assert reply.cut_off and reply.usage.output_tokens == 16


async def test_it_takes_a_conversation_with_tool_calls():
    calls = (ToolCall("call_1", "add", '{"a": 1, "b": 2}'), ToolCall("call_2", "add", "{"))
    results = (ToolResult("call_1", "add", "3"), ToolResult("call_2", "add", "Bad JSON", True))
    messages = [user("Add 1 and 2."), Message("assistant", (Text("Adding."), *calls))]
    reply = await ask(
        messages=[*messages, Message("tool", results)],
        tools=[ToolSpec("add", "Adds.", NUMBERS)],
        tools_off=True,
        temperature=0,
        max_tokens=10,
    )
    assert reply.usage.output_tokens and not reply.message.calls


async def test_a_wrong_key_and_a_long_input_are_explained(monkeypatch):
    with pytest.raises(ModelError) as too_long:
        await ask(messages=[user("word " * 2000)])
    monkeypatch.setenv("KEY", "not-the-right-key")
    with pytest.raises(ModelError) as denied:
        await ask()
    assert (too_long.value.kind, denied.value.kind) == ("context", "auth")


@pytest.mark.parametrize("api", ["openai-chat"], indirect=True)
async def test_it_enforces_a_schema(api):
    """On its other two endpoints, llama.cpp accepts a schema but ignores it."""
    schema = {"type": "object", "properties": {"yes": {"type": "boolean"}}, "required": ["yes"]}
    reply = await ask(output_schema=schema, temperature=0, max_tokens=30)
    assert list(json.loads(reply.message.text)) == ["yes"]
