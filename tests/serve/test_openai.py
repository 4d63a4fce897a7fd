"""Flows as models, called by the official SDK."""

import base64
import json

import openai
import pytest
from openai.types.chat import ChatCompletion, ChatCompletionChunk

from tests.kit.scripted import call, fail, say, together
from tests.kit.waiting import eventually
from tests.serve.client import new_key, read
from tests.serve.conftest import ECHO, HELPER
from tests.serve.flows import CHAIN, LOOP, PLAIN, REVIEW, SHAPED

HELLO = [{"role": "user", "content": "Hello"}]


@pytest.fixture
def server(serve, model):
    flows = {"plain": PLAIN, "chain": CHAIN, "loop": LOOP, "shaped": SHAPED, "review": REVIEW}
    return serve(echo=ECHO, helper=HELPER, **flows)


@pytest.fixture
def sdk(server):
    with openai.OpenAI(base_url=f"{server.url}/v1", api_key=server.key) as client:
        yield client


def streamed(sdk, flow, **options):
    stream = sdk.chat.completions.create(model=flow, messages=HELLO, stream=True, **options)
    return [ChatCompletionChunk.model_validate(chunk.to_dict()) for chunk in stream]


def text_of(chunks):
    return "".join(choice.delta.content or "" for chunk in chunks for choice in chunk.choices)


def test_earlier_turns_are_history_and_the_prompt_stays(sdk, model):
    assert [each.id for each in sdk.models.list()][:3] == ["chain", "echo", "helper"]
    assert sdk.models.retrieve("echo").description == "Says it back."
    model.script(say("Paris.", reasoning="Private thoughts"))
    image = f"data:image/png;base64,{base64.b64encode(b'pixels').decode()}"
    last = [{"type": "text", "text": "France?"}, {"type": "image_url", "image_url": {"url": image}}]
    turns = [("system", "Be a pirate."), ("user", "Italy?"), ("assistant", "Rome."), ("user", last)]
    messages = [{"role": role, "content": content} for role, content in turns]
    reply = sdk.chat.completions.create(model="plain", messages=messages)
    [choice] = ChatCompletion.model_validate(reply.to_dict()).choices
    assert (choice.message.content, choice.finish_reason) == ("Paris.", "stop")
    assert reply.usage.total_tokens == 15 and "Private" not in reply.to_json()
    [seen] = model.requests
    assert seen.system.startswith("The secret prompt.") and "pirate" not in json.dumps(seen.body)
    assert [m["content"] for m in seen.messages[1:3]] == ["Italy?", "Rome."]
    assert image in json.dumps(seen.user)


def test_what_a_flow_ignores_may_be_anything(server):
    ignored = {"max_tokens": -1, "temperature": 5, "tools": [{"type": "custom"}]}
    body = json.dumps({"model": "echo", "messages": HELLO, "metadata": {"n": 1}} | ignored)
    reply = read(server.send("POST", "/v1/chat/completions", body.encode("utf-8-sig")), 200)
    assert reply["choices"][0]["message"]["content"] == "You said Hello"


def test_only_the_final_answer_is_streamed(sdk, model):
    model.script("Rough", say("One two three four", reasoning="Private", pace=0.05))
    chunks = streamed(sdk, "chain", stream_options={"include_usage": True})
    assert text_of(chunks) == "One two three four" and len(chunks) > 4
    assert chunks[-2].choices[0].finish_reason == "stop" and chunks[-1].usage.total_tokens == 30
    assert "Private" not in str(chunks)

    lead_up = together(call("calculator", expression="6*7"), text="Let me see. ", pace=0.05)
    model.script(lead_up, "It is 42.")
    assert text_of(streamed(sdk, "helper")) == "It is 42."

    model.script("Draft one", "Weak", "Draft two", call("stop_feedback", reason="Good"))
    assert text_of(streamed(sdk, "loop")) == "Draft two"

    model.script(say("Not JSON at all", pace=0.05), '```json\n{"a": 1}\n```')
    assert json.loads(text_of(streamed(sdk, "shaped"))) == {"a": 1}
    assert text_of(streamed(sdk, "echo")) == "You said Hello"


def test_a_retry_is_silent_until_text_was_sent(sdk, server, model):
    model.script(fail(503, "Busy", retry_after="0"), "Whole")
    assert text_of(streamed(sdk, "plain")) == "Whole"
    model.script(say("Half an answer", pace=0.1, drop=True), say("Another", hang=True))
    with pytest.raises(openai.APIError, match="broke off"):
        streamed(sdk, "plain")
    assert server.get("/api/runs")[0]["status"] == "stopped"


@pytest.mark.parametrize("stream", [False, True])
def test_outcomes_and_that_none_runs_twice(sdk, server, model, stream):
    def ask(flow):
        reply = sdk.chat.completions.create(model=flow, messages=HELLO, stream=stream)
        return (list(reply)[-1] if stream else reply).choices[0].finish_reason

    model.script(say("Cut", finish="length"), fail(400, "Upstream secret"))
    assert ask("plain") == "length"
    with pytest.raises(openai.InternalServerError) as failed:
        ask("plain")
    assert "Upstream secret" not in str(failed.value)
    with pytest.raises(openai.ConflictError) as waiting:
        ask("review")
    run = waiting.value.body["run"]
    assert run in waiting.value.message and server.wait(run)["status"] == "waiting"
    assert len(server.get("/api/runs")) == 3


@pytest.mark.parametrize("stream", [False, True])
def test_a_caller_who_leaves_stops_the_run(sdk, server, model, stream):
    model.script(say("On and on", hang=True))
    if stream:
        with sdk.chat.completions.create(model="plain", messages=HELLO, stream=True) as chunks:
            next(chunks)
    else:
        body = json.dumps({"model": "plain", "messages": HELLO})
        connection = server.ask("POST", "/v1/chat/completions", body)
        eventually(lambda: model.requests)
        connection.close()
    eventually(lambda: model.requests[0].closed_at)
    eventually(lambda: server.get("/api/runs")[0]["status"] == "stopped")


def test_bad_requests_get_openai_errors(sdk, server, model):
    def error(status, client=server, path="/v1/chat/completions", **fields):
        body = fields.pop("raw", None) or json.dumps({"model": "echo", "messages": HELLO} | fields)
        told = read(client.send("POST", path, body), status)["error"]
        assert told.keys() == {"message", "type", "param", "code"}
        return told["code"]

    with pytest.raises(openai.AuthenticationError):
        sdk.with_options(api_key="wrong").models.list()
    assert error(404, model="nothing") == "model_not_found"
    assert error(404, path="/v1/embeddings") == "unknown_url"
    link = [{"type": "image_url", "image_url": {"url": f"{model.url}/a.png"}}]
    for bad in (
        {"raw": "{"},
        {"raw": b"\xff"},
        {"raw": "[" * 100_000},
        {"messages": []},
        {"n": 2},
        {"messages": [{"role": "assistant", "content": "Hi"}]},
        {"messages": [{"role": "user", "content": " "}]},
        {"messages": [{"role": "user", "content": link}]},
        {"metadata": {"timezone": "Mars/Base"}},
    ):
        error(400, **bad)
    small = server.using(new_key("bob", max_request_bytes=50, rate=1))
    assert [error(413, small), error(429, small)] == ["too_large", "rate_limit_exceeded"]
    assert not server.get("/api/runs")


def test_each_user_of_one_key_has_memories_and_sessions_of_their_own(serve, model):
    server = serve(desk=HELPER.replace("calculator", "memory"))
    model.script(call("memory_save", text="Bob's card ends in 4242"), "Noted", "Hi", "Hi", "Hi")
    with openai.OpenAI(base_url=f"{server.url}/v1", api_key=server.key) as sdk:
        for who in ({"user": "bob"}, {"user": "eve"}, {"safety_identifier": "bob"}):
            sdk.chat.completions.create(
                model="desk", messages=HELLO, metadata={"session": "help"}, **who
            )
    server.post("/api/runs", flow="desk", message="Hello", user="bob", wait=True)
    seen = [("4242" in each.system, len(each.messages)) for each in model.requests[2:]]
    assert seen == [(False, 2), (True, 4), (True, 2)]
    assert len(server.get("/api/runs")) == 4 and server.get("/api/flows/desk/memories") == []
    [memory] = server.get("/api/flows/desk/memories", user="bob")
    server.post("/api/flows/desk/memories/forget", memory=memory["id"], user="bob")
    server.post("/api/flows/desk/sessions/forget", session="help", user="bob")
    assert server.get("/api/flows/desk/memories", user="bob") == []
    assert server.get("/api/flows/desk/sessions", user="bob") == []
    assert len(server.get("/api/flows/desk/sessions", user="eve")) == 1
