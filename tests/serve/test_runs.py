import json
import socket
import time
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import psutil

from plait.store.database import database
from plait.store.prune import prune
from tests.kit.scripted import Turn, call, fail, say
from tests.kit.waiting import eventually
from tests.serve.client import read
from tests.serve.conftest import ECHO, HELPER

TEAM = """
plait: 1
nodes:
  ask: {type: input}
  drafter: {type: agent, prompt: PRIVATE prompt, name: PRIVATE label}
  editor: {type: agent, prompt: PRIVATE prompt, tools: [calculator]}
wires: [ask -> drafter -> editor]
"""

REFINED = """
plait: 1
nodes:
  ask: {type: input}
  refine: {type: loop, nodes: [writer, critic]}
  writer: {type: agent}
  critic: {type: agent, can_stop_feedback: true}
wires: [ask -> refine]
"""


def text_of(events):
    text = ""
    for event in events:
        text = "" if event["type"] == "reset" else text + event.get("text", "")
    return text


def test_a_run_is_started_followed_read_and_listed(server, model):
    model.script(call("calculator", expression="6*7"), say("It is 42.", pace=0.03))
    run = server.start("helper", session="one")
    first, *deltas, last = server.events(run)
    assert (first["type"], first["run"]) == ("run_start", run)
    assert text_of(deltas) == "It is 42."
    assert last["result"] == server.get(f"/api/runs/{run}")
    assert last["result"] == {
        "run": run,
        "flow": "helper",
        "session": "one",
        "status": "done",
        "text": "It is 42.",
        "reason": None,
        "error": None,
        "data": None,
        "approvals": [],
        "usage": {"input_tokens": 20, "output_tokens": 10, "cost_usd": 0.00004},
    }
    assert server.run("echo")["text"] == "You said Hello"

    newest, older = server.get("/api/runs")
    assert (newest["flow"], older["run"], older["status"]) == ("echo", run, "done")
    assert server.get("/api/runs", before=newest["accepted"]) == [older]
    assert server.get("/api/runs", flow="helper", session="one") == [older]
    assert server.get("/api/runs", limit=1) == [newest]
    assert server.get("/api/flows")[0] == {
        "flow": "echo",
        "title": "Echo",
        "description": "Says it back.",
    }
    assert [line["status"] for line in server.logged("run_end")] == ["done", "done"]
    assert server.logged("request")[0]["account"] == "ann"
    assert "Hello" not in str(server.logged()) and server.key not in str(server.logged())


def test_only_the_answer_is_revealed(serve, model, tmp_path):
    server = serve(team=TEAM, refined=REFINED)
    model.script(
        say("PRIVATE draft", reasoning="PRIVATE thought"),
        call("calculator", expression="PRIVATE"),
        say("<think>PRIVATE</think>Final.", reasoning="PRIVATE thought"),
        say("PRIVATE draft"),
        say("PRIVATE critique"),
        say("Second draft."),
        call("stop_feedback", reason="PRIVATE"),
        say("PRIVATE draft"),
        fail(400, f"PRIVATE trouble in {tmp_path}"),
    )
    told = [list(server.events(server.start(flow))) for flow in ("team", "refined", "team")]
    assert [text_of(events) for events in told] == ["Final.", "Second draft.", ""]
    failed = told[2][-1]["result"]
    assert failed["status"] == "failed" and failed["run"] in failed["error"]
    assert "PRIVATE trouble" in server.logged("run_end")[-1]["error"]

    model.script(say("PRIVATE draft", hang=True))
    run = server.start("team")
    eventually(lambda: not model.turns)
    told += [server.get(f"/api/runs/{run}"), server.post(f"/api/runs/{run}/stop")]
    told += [list(server.events(run)), server.get("/api/runs"), server.get("/api/flows")]
    for word in ("PRIVATE", "calculator", "drafter", "scripted", str(tmp_path)):
        assert word not in json.dumps(told)


def test_a_fault_in_the_servers_settings_is_told_to_the_log_alone(server, home):
    settings = home / "models.yaml"
    settings.write_text(settings.read_text().replace("price: {input: 1, output: 2}", ""))
    told = eventually(lambda: server.post("/api/runs", 422, flow="helper", message="x", budget=1))
    assert told["message"] == "This flow cannot keep to a budget. Leave it out."
    settings.write_text(settings.read_text() + "    api_key: env:PRIVATE_NAME\n")
    told = server.post("/api/runs", 503, flow="helper", message="x")
    assert "PRIVATE_NAME" not in str(told)
    assert "PRIVATE_NAME" in server.logged("unavailable")[0]["error"]


def test_following_goes_on_from_any_event_with_no_gap_and_no_repeat(server, model):
    answer = "".join(f"wörd{n} " for n in range(30))
    preamble = Turn("Let me see. ", calls=[("calculator", '{"expression": "1"}')], pace=0.03)
    model.script(preamble, say("A false start ", pace=0.03, drop=True), say(answer, pace=0.01))
    run = server.start("helper")
    seen = []
    while not seen or seen[-1]["type"] != "run_end":
        stream = server.events(run, seen[-1]["id"] if seen else None)
        seen.append(next(stream))
        stream.close()
    assert [e["cause"] for e in seen if e["type"] == "reset"] == ["tools", "retry"]
    everything = f"Let me see. A false start {answer}"
    assert "".join(e.get("text", "") for e in seen) == everything
    for count, event in enumerate(seen, 1):
        whole = [*seen[:count], *server.events(run, event["id"])]
        assert "".join(e.get("text", "") for e in whole) == everything
        assert text_of(whole) == answer
        marks = [e["type"] for e in whole if e["type"] != "delta"]
        assert marks == ["run_start", "reset", "reset", "run_end"]


def test_an_idempotency_key_starts_one_run_on_any_server(serve):
    servers, once = [serve(echo=ECHO), serve()], {"Idempotency-Key": "order-1"}
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda server: server.run("echo", headers=once), servers * 8))
    assert all(result == results[0] for result in results)
    assert results[0]["text"] == "You said Hello"
    server = servers[0]
    assert len(server.get("/api/runs")) == 1
    assert server.post("/api/runs", 409, once, flow="echo", message="x")["code"] == "key_reused"
    assert server.account("bob").run("echo", headers=once)["run"] != results[0]["run"]


def test_a_key_is_free_again_once_its_run_is_pruned(server):
    once = {"Idempotency-Key": "order-1"}
    first = server.run("echo", headers=once)["run"]
    assert prune(database(), time.time()).runs == 1
    server.get(f"/api/runs/{first}", 404)
    assert server.run("echo", "Again", headers=once)["text"] == "You said Again"


def test_a_run_is_followed_and_stopped_through_another_server(serve, model):
    one, other = serve(helper=HELPER), serve()
    model.script(say("Half an ", hang=True))
    run = one.start("helper")
    here = one.events(run)
    while "an" not in next(here).get("text", ""):
        pass
    there = other.events(run)
    stopped = other.post(f"/api/runs/{run}/stop")
    assert (stopped["status"], stopped["text"]) == ("stopped", "Half an ")
    assert list(there)[-1]["result"] == list(here)[-1]["result"] == stopped
    assert one.post(f"/api/runs/{run}/stop") == stopped
    eventually(lambda: model.requests[0].closed_at)


def test_a_caller_chooses_only_what_is_theirs_to_choose(server, model):
    for option in ("model", "project", "allow", "account", "identity", "lane", "attach"):
        told = server.post("/api/runs", 400, flow="helper", message="x", **{option: "x"})
        assert option in told["message"]
    model.script("Read.")
    file = {"name": "a.txt", "media_type": "text/plain", "data": b64encode(b"Inside").decode()}
    assert server.run("helper", timezone="Asia/Tokyo", attachments=[file])["text"] == "Read."
    assert "Tokyo" in model.requests[0].system and "Inside" in str(model.requests[0].user)
    limited = server.run("helper", budget=0)
    assert (limited["status"], limited["reason"]) == ("limit", "budget")


def test_bad_requests_get_their_status(server):
    def code(status, method, path, body=None, **headers):
        return read(server.send(method, path, body, headers), status)["code"]

    for body in (b"{", b"[]", b'{"flow": 1}', b'{"flow": "\xff"}', b"[" * 100_000, b"{}"):
        assert code(400, "POST", "/api/runs", body) == "malformed"
    assert code(404, "POST", "/api/runs", b'{"flow": "nothing"}') == "unknown_flow"
    assert code(422, "POST", "/api/runs", b'{"flow": "echo"}') == "invalid_request"
    assert code(404, "GET", "/api/runs/0123") == "unknown_run"
    assert code(404, "GET", "/elsewhere") == code(405, "PUT", "/api/runs") == "no_route"
    run = server.start("echo")
    assert code(404, "GET", f"/api/runs/{run[:8]}") == "unknown_run"
    assert code(400, "GET", f"/api/runs/{run}/events", **{"Last-Event-ID": "x"}) == "malformed"
    told = server.post("/api/runs", 422, flow="echo", message="x", timezone="Mars")
    assert "no time zone 'Mars'" in told["message"]


def test_a_reader_who_stalls_or_leaves_holds_nothing_up(server, model):
    process, address = psutil.Process(server.process.pid), urlsplit(server.url)
    answer = ("x" * 4000 + " ") * 3000
    model.script(say(answer, delay=0.2), say("Never ends ", hang=True))
    run = server.start("helper")
    with socket.create_connection((address.hostname, address.port)) as stalled:
        head = f"Host: here\r\nAuthorization: Bearer {server.key}\r\n\r\n"
        stalled.sendall(f"GET /api/runs/{run}/events HTTP/1.1\r\n{head}".encode())
        assert server.wait(run)["text"] == answer

    run = server.start("helper")
    eventually(lambda: not model.turns)
    files, requests = process.num_fds(), len(server.logged("request"))
    for path in [f"/api/runs/{run}/events", f"/api/runs/{run}?wait=true"] * 10:
        with socket.create_connection((address.hostname, address.port)) as leaving:
            leaving.sendall(f"GET {path} HTTP/1.1\r\n{head}".encode())
    eventually(lambda: len(server.logged("request")) >= requests + 20)
    eventually(lambda: process.num_fds() <= files)
    assert server.get(f"/api/runs/{run}")["status"] == "running"
