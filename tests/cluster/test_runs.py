import asyncio
import threading
import time
from pathlib import Path

from temporalio.client import Client

from plait.store.database import database
from plait.store.orders import cluster_name
from tests.kit.scripted import call, say
from tests.kit.waiting import eventually
from tests.serve.flows import PLAIN, REVIEW, TWO_REVIEWS, flow_of


def owed():
    return database().execute("SELECT run FROM orders")


def histories(temporal):
    """Of this store's workflows, with their status."""

    async def fetch():
        client = await Client.connect(temporal.address)
        found = client.list_workflows(f"TaskQueue = '{cluster_name(database())}'")
        return [
            (each.status.name, await client.get_workflow_handle(each.id).fetch_history())
            async for each in found
        ]

    return asyncio.run(fetch())


def test_any_server_follows_and_stops_a_run_and_temporal_sees_no_text(
    serve, worker, model, temporal
):
    working = worker()
    first, second = serve(bot=PLAIN), serve()
    model.script(say("Marmalade is ready."), say("Quince is on its way", hang=True))
    assert first.run("bot", "Make marmalade")["text"] == "Marmalade is ready."

    run, text = first.start("bot"), ""
    events = second.events(run)
    while text != "Quince is on its way":  # The call has not ended, so only deltas can bring it.
        text += next(events).get("text", "")
    stopped = second.post(f"/api/runs/{run}/stop")
    assert (stopped["status"], stopped["text"]) == ("stopped", text)
    assert list(events)[-1]["result"]["status"] == "stopped"
    eventually(lambda: model.requests[1].closed_at)
    eventually(lambda: [end["status"] for end in working.logged("run_end")] == ["done", "stopped"])
    assert not first.logged("run_end")

    eventually(lambda: [status for status, _ in histories(temporal)] == ["COMPLETED"] * 2)
    kept = b"".join(e.SerializeToString() for _, each in histories(temporal) for e in each.events)
    assert run.encode() in kept
    assert not any(word in kept.lower() for word in (b"marmalade", b"quince", b"secret"))


def test_a_waiting_run_occupies_no_worker_and_any_server_answers(serve, worker, model):
    worker("--runs", 1)
    busy = flow_of(
        "  check: {type: approval}\n  after: {type: agent}\n  slow: {type: agent}",
        "[ask -> check -> after, ask -> slow]",
    )
    first, second = serve(review=REVIEW, two=TWO_REVIEWS, busy=busy), serve()
    boss = second.account("boss", approver=True)
    waiting = [first.run(flow, "Draft") for flow in ("review", "review", "two")]
    assert [view["status"] for view in waiting] == ["waiting"] * 3
    edited, dropped, both = (view["run"] for view in waiting)
    eventually(lambda: not owed())

    boss.post(f"/api/runs/{edited}/approve", text="Final")
    assert first.wait(edited)["text"] == "Final"
    boss.post(f"/api/runs/{edited}/approve", 409)
    assert second.post(f"/api/runs/{dropped}/stop")["status"] == "stopped"

    [questions] = [view["approvals"] for view in boss.get("/api/approvals")]
    for question, text in zip(questions, "AB", strict=True):  # The second finds the run resuming.
        boss.post(f"/api/runs/{both}/approve", approval=question["id"], text=text)
    eventually(lambda: first.wait(both)["status"] == "done")
    assert first.wait(both)["text"] == "A\n\nB"

    # A question is answered while another branch keeps its run on the worker.
    model.respond = lambda request: say("Fine.", hang=request.user == "Draft")
    run = first.start("busy", "Draft")
    assert [view["run"] for view in eventually(lambda: boss.get("/api/approvals"))] == [run]
    boss.post(f"/api/runs/{run}/approve", text="Approved")
    eventually(lambda: "Approved" in [request.user for request in model.requests])
    assert first.get(f"/api/runs/{run}")["status"] == "running"


def test_with_no_worker_a_run_waits_its_turn_or_is_stopped(serve, worker, model, home):
    server = serve(bot=PLAIN)
    model.respond = lambda request: "Here."
    kept, dropped = server.start("bot", "kept"), server.start("bot", "dropped")
    assert server.post(f"/api/runs/{dropped}/stop")["status"] == "stopped"
    assert [event["type"] for event in server.events(dropped)] == ["run_start", "run_end"]
    assert "plait worker" in eventually(lambda: server.logged("runs_queued"))[0]["remedy"]
    Path("flows/bot.yaml").unlink()  # A run carries its flow.
    worker()
    assert server.wait(kept)["text"] == "Here."
    eventually(lambda: not owed())
    assert [request.user for request in model.requests] == ["kept"]


def test_a_worker_that_lacks_the_model_fails_the_run_and_logs_why(
    serve, worker, model, tmp_path, monkeypatch
):
    server = serve(bot=flow_of("  bot: {type: agent, model: scripted}", "[ask -> bot]"))
    monkeypatch.setenv("PLAIT_HOME", str(tmp_path / "elsewhere"))
    working = worker()
    assert server.run("bot")["status"] == "failed"
    assert "scripted" in working.logged("run_refused")[0]["error"]


def test_a_spark_outlives_its_worker_and_reports_in_the_session(serve, worker, model):
    first = worker()
    server = serve(bot=flow_of("  bot: {type: agent, tools: [spark]}", "[ask -> bot]"))
    is_second_try = threading.Event()

    def respond(request):
        if request.user == "Dig":
            return say("Found gold.", hang=not is_second_try.is_set())
        if request.user == "Start" and not request.results:
            return call("spark", task="Dig")
        return "Noted."

    model.respond = respond
    assert server.run("bot", "Start", session="s")["text"] == "Noted."
    eventually(lambda: "Dig" in [request.user for request in model.requests])
    is_second_try.set()
    first.process.kill()
    worker()
    eventually(lambda: not owed(), 60)
    server.run("bot", "Any news?", session="s")
    assert "Found gold." in model.requests[-1].system
    assert [m["content"] for m in model.requests[-1].messages[1:3]] == ["Start", "Noted."]


def test_temporal_times_a_schedule_and_each_time_starts_one_run(serve, worker, temporal):
    ticking = """
        plait: 1
        nodes:
          ask: {type: input, message: Tick, schedule: "* * * * * *"}
          say: {type: template, text: "{{input}}"}
        wires: [ask -> say]
    """
    servers = serve(tick=ticking), serve()
    time.sleep(1.2)
    assert not database().execute("SELECT 1 FROM runs")  # Only a worker runs its workflow.
    worker()
    done = "SELECT idempotency_key FROM served_runs JOIN runs ON run = id WHERE status = 'done'"
    eventually(lambda: len(database().execute(done)) >= 3, 60)
    dues = [line["due"] for server in servers for line in server.logged("schedule_due")]
    assert len(dues) == len(set(dues)) >= 3
