"""AG-UI, written and read with the protocol's own types."""

import pytest
from ag_ui.core import Event, RunAgentInput
from pydantic import TypeAdapter

from tests.kit.scripted import call, fail, say, together
from tests.kit.waiting import eventually
from tests.serve.client import read
from tests.serve.conftest import HELPER
from tests.serve.flows import PLAIN, REVIEW, TWO_REVIEWS

HELLO = [{"id": "m1", "role": "user", "content": "Hello"}]
read_event = TypeAdapter(Event).validate_json


@pytest.fixture
def server(serve, model):
    return serve(helper=HELPER, plain=PLAIN, review=REVIEW, reviews=TWO_REVIEWS)


def send(client, flow, messages=HELLO, **fields):
    given = RunAgentInput(thread_id="t", run_id="r", messages=messages, **fields)
    return client.send("POST", f"/ag-ui/{flow}", given.model_dump_json(by_alias=True))


def run(client, flow, **fields):
    """The messages that a client is left with, and the last event."""
    lines = send(client, flow, **fields)
    first, *events, last = (read_event(line[5:]) for line in lines if line.startswith(b"data:"))
    assert (first.type, first.thread_id, first.run_id) == ("RUN_STARTED", "t", "r")
    assert not any(event.model_extra for event in (first, *events, last))
    texts, open_ids = {}, set()
    for event in events:
        match event.type:
            case "TEXT_MESSAGE_START":
                texts[event.message_id] = ""
                open_ids.add(event.message_id)
            case "TEXT_MESSAGE_CONTENT":
                assert event.delta and event.message_id in open_ids
                texts[event.message_id] += event.delta
            case "TEXT_MESSAGE_END":
                open_ids.remove(event.message_id)
            case _:
                kept = {message.id for message in event.messages}
                assert "m1" in kept
                texts = {id: text for id, text in texts.items() if id in kept}
    assert not open_ids
    return list(texts.values()), last


def test_a_client_is_left_with_the_answer_alone(server, model):
    lead_up = together(call("calculator", expression="6*7"), text="Let me see. ", pace=0.05)
    model.script(lead_up, say("Half", pace=0.05, drop=True), say("It is 42.", reasoning="Private"))
    earlier = [("system", "Be a pirate."), ("user", "Hi"), ("assistant", "Ho")]
    messages = [{"id": role, "role": role, "content": text} for role, text in earlier]
    sound = {"type": "audio", "source": {"type": "data", "value": "AAAA", "mimeType": "audio/wav"}}
    messages.append(HELLO[0] | {"content": [{"type": "text", "text": "6*7?"}, sound]})
    context = [{"description": "Page", "value": "Sums"}]
    texts, last = run(server, "helper", messages=messages, context=context)
    assert (texts, last.outcome.type, last.result) == (["It is 42."], "success", "It is 42.")
    assert last.usage[0].total_tokens == 30
    seen = model.requests[0]
    assert [m["content"] for m in seen.messages[1:3]] == [
        "Hi",
        "Ho",
    ] and "pirate" not in seen.system
    assert "Page:\nSums" in seen.user and seen.user.endswith("6*7?")


def test_neither_a_limit_nor_a_failure_looks_like_success(server, model):
    model.script(say("Cut", finish="length"), fail(400, "Upstream secret"))
    texts, last = run(server, "plain")
    assert (texts, last.outcome.type) == (["Cut"], "cancelled")
    assert last.metadata["reason"] == "max_tokens"
    _, last = run(server, "plain")
    assert last.type == "RUN_ERROR" and "Upstream secret" not in last.message


def test_an_approver_answers_interrupts(server):
    boss = server.account("boss", approver=True)
    one, two = run(boss, "reviews")[1].outcome.interrupts

    def answer(interrupt, text):
        payload = {"approved": True, "text": text}
        return {"interrupt_id": interrupt.id, "status": "resolved", "payload": payload}

    assert read(send(server, "reviews", resume=[answer(one, "Mine")]), 404)["code"] == "unknown_run"
    texts, last = run(boss, "reviews", resume=[answer(one, "A"), answer(two, "B")])
    assert (texts, last.outcome.type) == (["A\n\nB"], "success")

    one, two = run(boss, "reviews")[1].outcome.interrupts
    [left] = run(boss, "reviews", resume=[answer(one, "A")])[1].outcome.interrupts
    assert left.metadata == two.metadata
    assert run(boss, "reviews", resume=[answer(left, "C")])[0] == ["A\n\nC"]


def test_anyone_else_waits_for_an_approver_or_gives_up(server):
    def resume(paused, status):
        [interrupt] = paused.outcome.interrupts
        entry = {"interrupt_id": interrupt.id, "status": status, "payload": {"approved": True}}
        return run(server, "review", resume=[entry])

    _, paused = run(server, "review")
    assert resume(paused, "resolved")[1].outcome.type == "interrupt"
    server.account("boss", approver=True).post(f"/api/runs/{paused.metadata['run']}/approve")
    assert resume(paused, "resolved")[0] == ["Hello"]
    assert resume(run(server, "review")[1], "cancelled")[1].outcome.type == "cancelled"


def test_a_client_that_leaves_stops_the_run(server, model):
    model.script(say("On and on", hang=True))
    with send(server, "plain") as response:
        next(line for line in response if b"TEXT_MESSAGE_CONTENT" in line)
    server.connections[-1].close()
    eventually(lambda: server.get("/api/runs")[0]["status"] == "stopped")


def test_bad_input_gets_a_status_and_no_stream(server):
    read(send(server, "nothing"), 404)
    read(send(server.using("wrong"), "plain"), 401)
    read(send(server, "plain", messages=[]), 422)
    read(send(server, "plain", messages=[{"id": "a", "role": "assistant", "content": "Hi"}]), 400)
    read(server.send("POST", "/ag-ui/plain", '{"threadId": 1}'), 400)
