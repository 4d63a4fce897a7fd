"""Faults reported of other runtimes, through the public API and each protocol."""

import json

import pytest

import plait
from tests.kit.scripted import fail, raw
from tests.models.dialects import DIALECTS
from tests.models.wire import APIS, SIGNATURE, chunk, configure, sse, turn, written


@pytest.fixture
def calls():
    return []


@pytest.fixture
def agent(calls):
    def f(n: int = 0) -> int:
        """Doubles a number."""
        calls.append(n)
        return n * 2

    return lambda **settings: plait.agent(tools=[f], **settings)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_each_call_runs_once_though_the_finish_reason_is_stop(model, agent, calls, dialect):
    model.script(raw(*sse(*DIALECTS[dialect], chunk("stop"))), "Done.")
    assert agent().run("Go").text == "Done."
    assert sorted(calls) == [1, 2] and model.requests[1].results == ["2", "4"]


@pytest.mark.parametrize("api", APIS)
def test_reasoning_returns_with_its_calls_and_stays_out_of_the_answer(
    home, model, agent, calls, api
):
    configure(home, model.url, api, price={"input": 1, "output": 2})
    model.script(turn(api, thought="Twice", calls=[("f", '{"n": 21}'), ("f", "")]))
    model.script(turn(api, "42", thought="Done"))
    result = agent().run("Go")
    assert (result.status, result.text, sorted(calls)) == ("done", "42", [0, 21])
    assert result.usage.cost_usd == pytest.approx(2 * (30 + 7 * 2) / 1e6)
    expected = '"reasoning_content": "Twice"' if api == "openai-chat" else SIGNATURE
    assert expected in json.dumps(model.requests[1].body)


@pytest.mark.parametrize("api", APIS[:3])
def test_the_model_is_told_of_malformed_arguments(home, model, agent, calls, api):
    configure(home, model.url, api)
    model.script(turn(api, calls=[("f", "{")]), turn(api, "Sorry."))
    assert agent().run("Go").text == "Sorry." and not calls
    sent = json.dumps(model.requests[1].body)
    assert "JSON" in sent and ('"arguments": "{}"' in sent or '"input": {}' in sent)


@pytest.mark.parametrize("api", APIS)
def test_half_an_answer_is_tried_again(home, model, agent, api):
    configure(home, model.url, api)
    model.script(raw(*written(api, "Half an answer")[:-2]), turn(api, "Whole"))
    assert agent().run("Go").text == "Whole"


async def test_split_tags_and_the_reasoning_field_stream_as_reasoning(model, agent):
    pieces = [chunk(content=text) for text in ("<thi", "nk>B</th", "ink>", "Yes")]
    model.script(raw(*sse(chunk(reasoning="A"), *pieces, chunk("stop")), pace=0.005))
    heard = {"message": "", "reasoning": ""}
    async for event in agent().stream("Go"):
        if event.type == "delta":
            heard[event.kind] += event.text
    assert heard == {"message": "Yes", "reasoning": "AB"}


def test_a_fallback_takes_over_midway_in_another_protocol(home, model, agent):
    configure(home, model.url, "anthropic", name="first", tries=1)
    configure(home, model.url, "gemini", name="second")
    model.script(turn("anthropic", thought="Hm", calls=[("f", '{"n": 2}')]), fail(529, "Busy"))
    model.script(turn("gemini", "4"))
    assert agent(model="first", fallback=["second"]).run("Go").text == "4"
    call, result = (each["parts"] for each in model.requests[2].body["contents"][1:])
    assert call[0]["functionCall"]["args"] == {"n": 2} and SIGNATURE not in json.dumps(call)
    assert result[0]["functionResponse"]["response"] == {"output": "4"}


def test_an_echoed_key_reaches_neither_the_result_nor_the_disk(home, model, agent, monkeypatch):
    key = "sk-echoed-0123456789"
    monkeypatch.setenv("KEY", key)
    configure(home, model.url, api_key="env:KEY")
    model.script(turn("openai-chat", key, calls=[("f", "")]), fail(401, f"Bad key {key}"))
    result = agent().run("Go")
    assert result.status == "failed" and "Bad key [hidden]" in result.error
    assert not any(key.encode() in path.read_bytes() for path in home.rglob("*") if path.is_file())


@pytest.mark.parametrize("api", APIS)
def test_a_refusal_is_paid_for_out_of_the_budget(home, model, write, api):
    configure(home, model.url, api, price={"input": 10, "output": 1000})
    model.respond = lambda seen: turn(api, end="refusal")
    flow = """
        plait: 1
        nodes:
          ask: {type: input}
          each: {type: map, nodes: [bot], on_error: skip}
          bot: {type: agent}
        wires: [ask -> each]
    """
    result = plait.load(write(flow)).run("a\n" * 8, budget=0.03)
    assert (result.status, result.reason, len(model.requests)) == ("limit", "budget", 2)
    assert result.usage.cost_usd == pytest.approx(2 * 0.0073)
