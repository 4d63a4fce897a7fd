import json
import random
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import plait
from plait.store import ledger
from plait.store.database import database
from scripts.cluster import Temporal
from tests.kit.scripted import call, say
from tests.kit.waiting import eventually
from tests.serve.flows import PLAIN, flow_of

CLERK = flow_of("  bot: {type: agent, tools: [calculator]}", "[ask -> bot]")
PAYER = flow_of("  bot: {type: agent, tools: [http]}", "[ask -> bot]")


def pages(run):
    return database().execute("SELECT * FROM journal WHERE run = ? ORDER BY page", (run,))


def test_after_a_kill_in_mid_call_the_waiting_client_is_answered_by_the_other(serve, worker, model):
    first = worker()
    server = serve(bot=CLERK)
    model.script(call("calculator", expression="6*7"), say("It is", hang=True), say("It is 42."))
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(server.run, "bot")
        eventually(lambda: len(model.requests) == 2, 60)
        second = worker().ready()
        first.process.kill()
        view = waiting.result()
    assert (view["status"], view["text"]) == ("done", "It is 42.")
    assert [request.results for request in model.requests] == [[], ["42"], ["42"]]
    assert [line["run"] for line in second.logged("run_taken_over")] == [view["run"]]
    told = Counter(event.type for event in plait.find_run(view["run"]).events())
    assert (told["tool_end"], told["leg_end"], told["run_end"]) == (1, 2, 1)


def test_a_paused_worker_that_wakes_writes_nothing_and_calls_nothing(serve, worker, model):
    first = worker()
    server = serve(bot=CLERK)

    def pause_its_caller(request):
        first.process.send_signal(signal.SIGSTOP)
        model.respond = lambda request: "From the other."
        return call("calculator", expression="1+1")  # It finds this when it wakes.

    model.respond = pause_its_caller
    run = server.start("bot")
    eventually(lambda: model.requests, 60)
    second = worker()
    assert server.wait(run)["text"] == "From the other."
    before = pages(run)
    first.process.send_signal(signal.SIGCONT)
    eventually(lambda: first.logged("run_left"))
    assert pages(run) == before and len(model.requests) == 2
    assert server.wait(run)["status"] == "done"

    second.process.terminate()
    assert second.process.wait() == 0
    assert server.run("bot")["status"] == "done"  # The first is fit for more work.


def test_a_worker_that_is_told_to_end_hands_its_runs_on(serve, worker, model):
    first = worker("--drain", 0)
    server = serve(bot=PLAIN)
    model.script(say("Half", hang=True), say("Whole."))
    run = server.start("bot")
    events = server.events(run)
    assert [next(events)["type"], next(events)["text"]] == ["run_start", "Half"]
    first.process.terminate()
    assert first.process.wait() == 0
    assert server.get(f"/api/runs/{run}")["status"] == "running"
    worker()
    assert [event.get("text", event["type"]) for event in events] == ["reset", "Whole.", "run_end"]


def test_outages_give_503_then_recovery_and_lose_no_accepted_run(
    serve, worker, model, postgres, monkeypatch
):
    def health():
        return server.send("GET", "/health").status

    model.respond = lambda request: "Here."
    with closing(Temporal()) as temporal:
        monkeypatch.setenv("PLAIT_TEMPORAL", temporal.address)
        server = serve(bot=PLAIN)
        # Temporal takes the order in but never reads it, and then comes back knowing nothing.
        temporal.process.send_signal(signal.SIGSTOP)
        accepted = server.start("bot")
        temporal.close()
        eventually(lambda: health() == 503)
        assert server.post("/api/runs", 503, flow="bot", message="Hi")
        temporal.start()
        worker()
        eventually(lambda: server.get(f"/api/runs/{accepted}")["status"] == "done", 60)

        postgres.stop()
        try:
            assert health() == 503
            assert server.post("/api/runs", 503, flow="bot", message="Hi")
        finally:
            postgres.start()
        eventually(lambda: health() == 200)
        assert server.run("bot")["text"] == "Here."
    assert len(model.requests) == len(server.get("/api/runs")) == 2


@pytest.mark.timeout(300)
def test_500_runs_survive_kills_pauses_and_restarts(serve, worker, model, home, postgres):
    (home / "settings.yaml").write_text(f"private_hosts: ['{model.url.split('/')[2]}']")
    payments, chance = Counter(), random.Random(10)

    def respond(request):
        if request.path.endswith("/pay"):
            payments[request.body["order"]] += 1
            return say("Paid.", delay=0.05)
        if request.results:
            return say(f"Settled {request.user}.", delay=0.2)
        body = json.dumps({"order": request.user})
        return call("http", url=f"{model.url}/pay", method="POST", body=body)

    def submit(number):
        """As a careful client does: on a 503, again with the same key."""
        body = json.dumps({"flow": "bot", "message": str(number)})
        while True:
            with client.send("POST", "/api/runs", body, {"Idempotency-Key": str(number)}) as reply:
                view = json.loads(reply.read())
            client.connections.pop().close()
            if reply.status == 200:
                return view["run"]
            assert reply.status == 503, view
            time.sleep(0.1)

    def progress():
        """Each fault waits for work to be under way, however slow the machine is."""
        wanted = len(payments) + chance.randint(20, 40)
        eventually(lambda: len(payments) >= wanted, 90)

    model.respond = respond
    workers = [worker("--runs", 20) for _ in range(2)]
    client = serve("--allow", "network", bot=PAYER).account("firm", credits=100, max_runs=500)
    started = []
    with ThreadPoolExecutor(1) as pool:
        submitted = {}
        for batch, fault in enumerate(["crash", "kill", "pause", "restart", "kill", "pause"]):
            # Each fault brings runs of its own, or the workers could finish before the last.
            submitted |= {number: pool.submit(submit, number) for number in range(batch, 500, 6)}
            progress()
            victim = workers[chance.randrange(2)]
            if fault == "kill":
                victim.process.kill()
                workers[workers.index(victim)] = worker("--runs", 20)
            elif fault == "pause":
                victim.process.send_signal(signal.SIGSTOP)
                time.sleep(7)  # Longer than Temporal's patience.
                victim.process.send_signal(signal.SIGCONT)
            else:
                postgres.stop("immediate" if fault == "crash" else "fast")
                postgres.start()
            started += workers
        runs = [submitted[number].result() for number in range(500)]

    db = database()
    eventually(lambda: not db.execute("SELECT 1 FROM orders LIMIT 1"), 120)
    assert len(set(runs)) == len(db.execute("SELECT id FROM runs")) == 500
    assert max(payments.values()) == 1
    results = [plait.find_run(run).result() for run in runs]
    for number, result in enumerate(results):
        if result.status == "waiting":
            assert [question.kind for question in result.approvals] == ["interrupted"]
        else:
            assert (result.status, result.text) == ("done", f"Settled {number}.")
            assert (payments[str(number)], result.usage.input_tokens) == (1, 20)
    assert sum(len(each.logged("run_taken_over")) for each in set(started)) >= 5
    gaps = "SELECT run FROM journal GROUP BY run HAVING COUNT(*) <> MAX(page) + 1"
    assert not db.execute(gaps)

    eventually(lambda: not db.execute("SELECT 1 FROM credit_holds"), 30)
    balance, [usage] = ledger.balance_of(db, "firm"), ledger.usage_of(db, "firm")
    assert balance.held == 0 and balance.spent == ledger.units(usage.cost_usd)
    # Every recorded call was paid for. So were those that a fault cut off: at most 40 each time.
    recorded = sum(result.usage.input_tokens for result in results) // 10
    assert recorded <= usage.calls <= recorded + 6 * 40
    assert balance.spent >= sum(ledger.units(result.usage.cost_usd) for result in results)
