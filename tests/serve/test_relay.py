"""A server lends its models, and a second home with no key of its own uses them."""

import json
import os
from base64 import b64decode, b64encode
from functools import partial

import openai
import pytest

from plait.store.database import database
from plait.store.ledger import balance_of, top_up, usage_of
from tests.kit.scripted import call, fail, say
from tests.kit.waiting import eventually
from tests.models.wire import APIS, SIGNATURE, configure, turn
from tests.serve.client import new_key
from tests.serve.conftest import ECHO, HELPER
from tests.serve.flows import PLAIN
from tests.server.client import Studio

PRICE = {"input": 1, "output": 2}
PROVIDER_KEY = "sk-the-operators-own-key"
HELLO = [{"role": "user", "content": "Hello"}]


@pytest.fixture
def server(serve, home, model, monkeypatch):
    for api in APIS:
        configure(home, model.url, api, name=api, price=PRICE, lend=True, api_key="env:PROVIDER")
    configure(home, model.url, name="small", price=PRICE, lend=True, tools="triggers")
    configure(home, model.url, name="kept", price=PRICE)
    configure(home, model.url, name="unpriced", lend=True)
    with monkeypatch.context() as patch:
        patch.setenv("PROVIDER", PROVIDER_KEY)
        return serve(echo=ECHO)


@pytest.fixture
def borrower(cli, tmp_path):
    """`plait` in a second home."""
    environment = os.environ | {"PLAIT_HOME": str(tmp_path / "borrower")}
    return lambda *words, **options: cli(*words, env=environment, **options)


@pytest.fixture
def sign_in(server, borrower):
    def sign_in(credits):
        done = borrower("login", server.url, stdin=f"{new_key('bob', credits)}\r\n")
        assert done.returncode == 0, done.stderr
        return done

    return sign_in


@pytest.fixture
def sdk(server):
    key = new_key("cat", 1)
    with openai.OpenAI(base_url=f"{server.url}/v1", api_key=key, max_retries=0) as client:
        yield client


def events_of(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_a_tool_loop_crosses_the_relay_in_every_protocol(sign_in, borrower, model, write, tmp_path):
    sign_in(1)
    flow = write(HELPER)
    (picture := tmp_path / "a.png").write_bytes(b"pixels")
    for api in APIS:
        model.script(turn(api, thought="Multiply", calls=[("calculator", '{"expression":"6*7"}')]))
        model.script(turn(api, "It is 42."))
        options = ("--lane", "relay", "--model", api, "--attach", picture, "--events")
        *events, end = events_of(borrower("run", flow, "6*7?", *options))
        assert (end["status"], end["text"]) == ("done", "It is 42."), end
        assert end["usage"] == {"input_tokens": 60, "output_tokens": 14, "cost_usd": 0.000088}
        [start] = [each for each in events if "lane" in each]
        assert (start["model"], start["lane"]) == (f"relay/{api}", "relay")
        assert any(each.get("kind") == "reasoning" for each in events)
        sent = json.dumps(model.requests[-1].body)
        assert ('"reasoning_content": "Multiply"' if api == APIS[0] else SIGNATURE) in sent
        assert "42" in sent and b64encode(b"pixels").decode() in sent and "secret prompt" in sent
        assert PROVIDER_KEY in str(model.requests[-1].headers)
    assert balance_of(database(), "bob") == (10**9, 10**9 - 4 * 88_000, 0)
    assert {(each.model, each.calls) for each in usage_of(database(), "bob")} == {
        (api, 2) for api in APIS
    }


def test_the_relay_is_a_connected_provider_until_logout(sign_in, borrower, model, write):
    assert "relay/anthropic" in sign_in(1).stderr
    rows = {row["name"]: row for row in json.loads(borrower("models", "--json").stdout)}
    assert rows.keys() == {"local", "relay/small", *(f"relay/{api}" for api in APIS)}
    assert rows["relay/openai-chat"]["is_default"] and rows["relay/small"]["price"] == PRICE
    flow = write(HELPER)
    model.script("Hello.", "[TRIGGER:calculator:6*7]", "42")
    assert borrower("run", flow, "Hi", "--budget", 1).stdout == "Hello.\n"
    assert borrower("run", flow, "Hi", "--model", "relay/small").stdout == "42\n"
    assert "42" in model.requests[-1].user
    kept = borrower("run", flow, "Hi", "--lane", "relay", "--model", "kept")
    assert kept.returncode == 2 and "does not lend" in kept.stderr
    borrower("logout")
    for options in (("--lane", "relay"), ("--model", "relay/small")):
        refused = borrower("run", flow, "Hi", *options)
        assert refused.returncode == 2 and "plait login" in refused.stderr
    assert "relay" not in borrower("credentials").stdout


def test_the_studio_runs_in_the_relay_lane(server, sign_in, cli, model, write, tmp_path):
    write(PLAIN)
    environment = os.environ | {"PLAIT_HOME": str(tmp_path / "borrower")}
    studio = Studio(cli.start("studio", "--port", 0, "--no-open", env=environment))
    studio.connections = server.connections
    start = partial(studio.post, "runs", flow="flow.yaml", message="Hi", lane="relay")
    assert not studio.get("relay")["signed_in"] and "plait login" in start()["error"]
    sign_in(1)
    status = studio.get("relay")
    assert (status["signed_in"], status["address"]) == (True, server.url)
    model.script("Hello.")
    run = start()["run"]
    assert eventually(lambda: studio.get(f"runs/{run}")["text"]) == "Hello."
    assert balance_of(database(), "bob").spent == 20_000


def test_login_saves_nothing_unless_it_is_safe_and_accepted(server, borrower):
    for url, key, cause in (
        ("http://relay.invalid", server.key, "unencrypted"),
        ("relay.invalid", server.key, "https address"),
        (server.url, "plait_wrong_key", "wrong or was revoked"),
        (server.url, "", "empty"),
    ):
        done = borrower("login", url, stdin=key)
        assert done.returncode and cause in done.stderr
    assert server.key not in borrower("login", server.url, server.key).stderr
    assert not borrower("credentials").stdout
    assert "lends you no model" in borrower("login", f"{server.url}/v1/", stdin=server.key).stderr


def test_running_out_is_a_limit_and_a_top_up_lets_it_go_on(sign_in, borrower, model, write):
    sign_in("0.0004")
    model.respond = lambda seen: say("Cut", finish="length", usage=(180, seen.cap))
    flow = write(PLAIN)
    cut, empty = (json.loads(borrower("run", flow, "Hi", "--json").stdout) for _ in range(2))
    assert (cut["status"], cut["reason"], cut["text"]) == ("limit", "credits", "Cut")
    assert (empty["status"], empty["reason"], len(model.requests)) == ("limit", "credits", 1)
    assert borrower("resume", cut["run"]).stdout == "Cut\n"
    top_up(database(), "bob", 1)
    model.script("Whole")
    assert borrower("resume", cut["run"]).stdout == "Whole\n"
    assert borrower("replay", cut["run"]).stdout == "Whole\n"


def test_the_sdk_gets_tools_schemas_and_signed_reasoning(sdk, model):
    def ask(messages, **options):
        tools = [{"type": "function", "function": {"name": "f"}}]
        name = "relay/anthropic"
        return sdk.chat.completions.create(model=name, messages=messages, tools=tools, **options)

    model.script(turn("anthropic", thought="Hm", calls=[("f", "")]))
    model.respond = lambda seen: turn("anthropic", '{"n": 1}')
    first = ask(HELLO)
    assert first.choices[0].finish_reason == "tool_calls"
    assert first.usage.prompt_tokens_details.cached_tokens == 20
    said = first.choices[0].message.to_dict()
    [detail] = said["reasoning_details"]
    assert b"127.0.0.1" not in b64decode(detail["data"])
    messages = [*HELLO, said, {"role": "tool", "tool_call_id": "call_0", "content": "1"}]
    schema = {"name": "a", "schema": {"type": "object", "required": ["nonesuch"]}}
    reply = ask(messages, response_format={"type": "json_schema", "json_schema": schema})
    sent = json.dumps(model.requests[-1].body)
    assert reply.choices[0].message.content == '{"n": 1}'
    assert SIGNATURE in sent and "nonesuch" in sent
    detail["data"] = b64encode(b64decode(detail["data"]).replace(b"Hm", b"Ho")).decode()
    ask(messages)
    assert SIGNATURE not in json.dumps(model.requests[-1].body)
    with pytest.raises(openai.BadRequestError, match="tool message"):
        ask(messages[:2])

    model.script(call("f", n=1))
    with sdk.chat.completions.stream(model="relay/openai-chat", messages=HELLO) as stream:
        [made] = stream.get_final_completion().choices[0].message.tool_calls
    assert (made.function.name, made.function.arguments) == ("f", '{"n": 1}')


def test_failures_cost_nothing_and_tell_nothing_of_the_provider(sdk, server, model):
    def status(name="relay/openai-chat", client=sdk):
        with pytest.raises(openai.APIStatusError) as failed:
            client.chat.completions.create(model=name, messages=HELLO, stream=True)
        assert "org-77" not in str(failed.value)
        return failed.value.status_code

    assert [status(f"relay/{name}") for name in ("kept", "unpriced", "none")] == [404] * 3
    assert status(client=sdk.with_options(api_key=server.key)) == 403
    assert status(client=sdk.with_options(api_key=new_key("dan", 0))) == 402
    model.script(*(fail(code, "org-77") for code in (401, 402, 429, 500)), fail(400, "org-77"))
    assert [status() for _ in range(5)] == [424, 424, 429, 503, 400]
    assert balance_of(database(), "cat") == (10**9, 10**9, 0)
    model.script(say("", finish="content_filter"))
    refused = sdk.chat.completions.create(model="relay/openai-chat", messages=HELLO)
    assert refused.choices[0].finish_reason == "content_filter"
    assert balance_of(database(), "cat").spent == 20_000


def test_a_rejected_request_is_explained_in_the_relays_own_words(sdk, server, model):
    tools = [{"type": "function", "function": {"name": "look_up"}}]
    for said, code, told in (
        ("Maximum context length is 8192 tokens", "context_length_exceeded", "context window"),
        ("The prompt was flagged", "content_filter", "content filter"),
        ("Unsupported value: 'temperature'", "provider_rejected", "over its temperature."),
        ("Invalid schema for function 'look_up'", "provider_rejected", "its tool 'look_up'."),
        ("This organization has been disabled", "provider_rejected", "rejected the request."),
    ):
        model.script(fail(400, f"{said} (org-77, at db.internal)"))
        with pytest.raises(openai.BadRequestError) as failed:
            sdk.chat.completions.create(model="relay/openai-chat", messages=HELLO, tools=tools)
        answer, logged = failed.value.response.text, server.logged("relay_failed")[-1]
        assert failed.value.code == code and told in answer and logged["call"] in answer
        assert "org-77" not in answer and "internal" not in answer and "org-77" in logged["error"]


def test_a_borrower_learns_that_the_context_is_too_long(sign_in, borrower, model, write):
    sign_in(1)
    model.script(fail(400, "prompt is too long for org-77"))
    told = borrower("run", write(PLAIN), "Hi").stderr
    assert "more than its context holds" in told and "org-77" not in told


def test_signed_reasoning_passes_between_servers_that_share_only_a_store(
    sdk, serve, model, home, tmp_path, monkeypatch
):
    (other_home := tmp_path / "other").mkdir()
    for name in ("models.yaml", "plait.db"):
        (other_home / name).symlink_to(home / name)
    monkeypatch.setenv("PLAIT_HOME", str(other_home))
    monkeypatch.setenv("PROVIDER", PROVIDER_KEY)
    other = sdk.with_options(base_url=f"{serve().url}/v1")
    model.script(turn("anthropic", thought="Hm", calls=[("f", "")]), turn("anthropic", "Done."))
    asked = {"model": "relay/anthropic", "tools": [{"type": "function", "function": {"name": "f"}}]}
    said = sdk.chat.completions.create(messages=HELLO, **asked).choices[0].message.to_dict()
    result = {"role": "tool", "tool_call_id": "call_0", "content": "1"}
    other.chat.completions.create(messages=[*HELLO, said, result], **asked)
    assert SIGNATURE in json.dumps(model.requests[-1].body)


def test_the_signing_key_of_release_0_1_0_moves_into_the_store(sdk, model, home):
    (home / "seals.key").write_bytes(key := bytes(range(32)))
    model.script(turn("anthropic", thought="Hm", calls=[("f", "")]))
    sdk.chat.completions.create(model="relay/anthropic", messages=HELLO)
    assert database().execute("SELECT secret FROM seal_key") == [(key,)]


def test_a_call_is_settled_when_the_caller_leaves_or_the_server_dies(sdk, server, serve, model):
    def begin():
        model.script(say("word " * 400, hang=True))
        stream = sdk.chat.completions.create(model="relay/small", messages=HELLO, stream=True)
        next(chunk for chunk in stream if chunk.choices[0].delta.content)
        assert balance_of(database(), "cat").held > 4096 * 2000
        return stream

    begin().close()
    eventually(lambda: model.requests[0].closed_at and not balance_of(database(), "cat").held)
    [left] = usage_of(database(), "cat")
    assert 0 < left.output_tokens < 600
    with begin():
        server.process.kill()
        server.process.wait()
    serve()
    eventually(lambda: not balance_of(database(), "cat").held)
    [both] = usage_of(database(), "cat")
    assert (both.input_tokens, both.output_tokens) == (2 * left.input_tokens, left.output_tokens)
