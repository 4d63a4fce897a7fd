import asyncio
import json
import random
import signal

import pytest

import plait
from plait.engine.outcome import Decision
from plait.server.runs.hub import RunHub
from plait.store.database import database
from plait.store.runs import list_runs
from tests.kit.scripted import call, say
from tests.kit.waiting import eventually

ONE_AGENT = """
    plait: 1
    nodes:
      ask: {type: input, message: Go}
      a: {type: agent}
    wires: [ask -> a]
"""
TWO_AGENTS = """
    plait: 1
    nodes:
      ask: {type: input, message: Go}
      a: {type: agent, prompt: a}
      b: {type: agent, prompt: b}
    wires: [ask -> a, ask -> b]
"""
REVIEW = """
    plait: 1
    nodes:
      ask: {type: input, message: Draft}
      check: {type: approval}
    wires: [ask -> check]
"""
WRITES = ONE_AGENT.replace("{type: agent}", "{type: agent, tools: [files]}")
WORDS = " ".join(f"wörd{n}" for n in range(150))


def start(studio, **params):
    return studio.post("runs", flow="flow.yaml", **params)["run"]


def follow(studio, run, cursor=""):
    return studio.live(runs={run: cursor})


def test_a_spark_is_listed_and_can_be_stopped(studio, model, write):
    write(ONE_AGENT.replace("{type: agent}", "{type: agent, tools: [spark]}"))
    model.script(call("spark", task="Dig"))
    model.respond = lambda request: say("Working", hang=request.user == "Dig")
    parent = start(studio, session="s")
    eventually(lambda: plait.find_run(parent).summary().status == "done")
    [spark] = [each for each in list_runs(database(), 5) if each.run != parent]
    assert (spark.status, spark.path) == ("running", plait.find_run(parent).summary().path)
    assert studio.post(f"runs/{spark.run}/stop")["status"] == "stopped"


def test_a_run_is_started_followed_listed_and_read(studio, model, write):
    write(ONE_AGENT)
    model.script(say("Hello there"))
    note = {"name": "a.txt", "media_type": "text/plain", "data": "bm90ZXM="}
    run = start(studio, message="Hi", timezone="Asia/Tokyo", attachments=[note], key="k")
    assert start(studio, key="k") == run
    live = follow(studio, run).until_status("done")
    assert (live.events[0]["type"], live.events[-1]["type"]) == ("run_start", "run_end")
    assert live.text() == studio.get(f"runs/{run}")["text"] == "Hello there"
    assert "notes" in json.dumps(model.requests[0].messages)
    studio.post("flow/rename", flow="flow.yaml", to="moved")
    assert [each["run"] for each in studio.get("runs", flow="moved.yaml")] == [run]
    studio.get("runs/none", 404)
    assert follow(studio, "none").next("events")["status"] == "missing"


def test_a_refusal_names_its_nodes(studio, model, write):
    write(ONE_AGENT.replace("{type: agent}", "{type: agent, model: nope}"))
    result = studio.post("runs", flow="flow.yaml", message="")
    assert (result["status"], result["run"]) == ("refused", None)
    assert {each["node"] for each in result["problems"]} == {"ask", "a"}


@pytest.mark.parametrize("driver", ["studio", "command"])
def test_reconnecting_anywhere_loses_and_repeats_nothing(studio, model, write, cli, driver):
    path = write(TWO_AGENTS)
    model.respond = lambda request: say(WORDS, reasoning="Hm. ", pace=0.004)
    if driver == "studio":
        run = start(studio)
    else:
        cli.start("run", path)
        run = eventually(lambda: studio.get("runs", flow="flow.yaml"))[0]["run"]
    dice, parts = random.Random(1), []
    while not parts or parts[-1].status != "done":
        parts.append(live := follow(studio, run, parts[-1].cursor if parts else ""))
        for _ in range(dice.randint(1, 3)):
            live.status == "done" or live.next("events")
        live.close()
    whole = follow(studio, run).until_status("done")

    def others(*lives):
        return [event for live in lives for event in live.events if event["type"] != "delta"]

    # Each cursor is taken up again from the journal alone, where the deltas are joined.
    for cut in range(1, len(parts) + 1):
        lives = [*parts[:cut], follow(studio, run, parts[cut - 1].cursor).until_status("done")]
        assert others(*lives) == others(whole)
        for node in "ab":
            assert "".join(live.text(node) for live in lives) == f"Hm. {WORDS}"
        lives[-1].close()


def test_a_reload_in_mid_stream_shows_the_text_so_far_and_stop_keeps_it(studio, model, write):
    write(ONE_AGENT)
    model.script(say("So far", hang=True))
    run = start(studio)
    follow(studio, run).until(lambda live: live.text() == "So far").close()
    live = follow(studio, run).until(lambda live: live.text() == "So far")
    assert studio.post(f"runs/{run}/stop")["text"] == "So far"
    assert live.until_status("stopped").text() == "So far"
    model.script(say("Whole"))
    studio.post(f"runs/{run}/resume")
    assert live.until_status("done").events[-1]["text"] == "Whole"


def test_stop_may_come_before_or_after_its_start(studio, model, write):
    write(ONE_AGENT)
    model.respond = lambda request: say("", hang=True)
    studio.post("runs/stop", key="early")
    assert studio.post("runs", flow="flow.yaml", key="early")["status"] == "stopped"
    assert studio.get("runs", flow="flow.yaml") == []
    start(studio, key="late")
    assert studio.post("runs/stop", key="late")["status"] == "stopped"


def test_a_run_of_another_process_can_be_stopped(studio, model, write, cli):
    model.script(say("", hang=True))
    process = cli.start("run", write(ONE_AGENT))
    [row] = eventually(lambda: model.requests and studio.get("runs", flow="flow.yaml"))
    assert studio.post(f"runs/{row['run']}/stop")["status"] == "stopped"
    assert process.wait() == 130


def test_a_waiting_run_is_answered_or_stopped(studio, write):
    write(REVIEW)
    run, other = start(studio), start(studio)
    live = follow(studio, run).until_status("waiting")
    [question] = studio.get(f"runs/{run}")["approvals"]
    studio.post(f"runs/{run}/answer", approval=question["id"], approved=True, text="Edited")
    assert live.until_status("done").events[-1]["text"] == "Edited"
    studio.post(f"runs/{run}/answer", 422, approved=True)
    assert studio.post(f"runs/{other}/stop")["status"] == "stopped"


async def test_two_answers_in_one_instant_both_count(write):
    flow = plait.load(
        write(REVIEW.replace("wires: [", "  b: {type: approval}\n    wires: [ask -> b, "))
    )
    hub = RunHub()
    run = hub.start(flow.start).run
    questions = (await hub.live(run)).approvals
    await asyncio.gather(*(hub.answer(run, each.id, Decision(True)) for each in questions))
    assert (len(questions), (await hub.live(run)).status) == (2, "done")


def test_a_question_is_answered_while_another_branch_works(studio, model, write):
    write(REVIEW.replace("wires: [", "  a: {type: agent}\n    wires: [ask -> a, "))
    model.script(say("", hang=True))
    run = start(studio)
    [question] = eventually(lambda: studio.get(f"runs/{run}")["approvals"])
    studio.post(f"runs/{run}/answer", approval=question["id"], approved=True)
    eventually(lambda: "check" in studio.get(f"runs/{run}")["nodes"])
    studio.post(f"runs/{run}/answer", 409, approval=question["id"], approved=False)
    assert studio.get(f"runs/{run}")["status"] == "running"


def test_always_outlasts_the_studios_edits_and_no_others(studio, model, write):
    write(WRITES)
    model.respond = lambda seen: (
        "Done" if seen.results else call("files_write", path="a", content="x")
    )
    run = start(studio)
    live = follow(studio, run).until_status("waiting")
    studio.post(f"runs/{run}/answer", approved=True, scope="always")
    live.until_status("done")
    view = studio.get("flow", flow="flow.yaml")
    studio.edit(view, {"op": "set", "node": "a", "setting": "prompt", "value": "New"})
    view = studio.post("flow/rename", flow="flow.yaml", to="moved")
    again = follow(studio, studio.post("runs", flow="moved.yaml")["run"])
    assert again.until(lambda live: live.status not in (None, "running")).status == "done"
    write(view["text"] + "# Outside.\n", "moved.yaml")
    studio.edit(view, {"op": "place", "boxes": {"a": {"x": 1, "y": 1}}})
    [grant] = studio.get("grants")
    assert (grant["flow"], grant["lapsed"]) == ("moved.yaml", True)
    studio.post("grants/revoke", id=grant["id"])
    assert studio.get("grants") == []


def test_a_reader_that_does_not_read_holds_no_run_and_misses_nothing(studio, model, write):
    write(ONE_AGENT)
    model.script(say(text := f"{'x' * 999} " * 9_000, delay=0.2))
    run = start(studio)
    live = follow(studio, run)
    eventually(lambda: studio.get("runs", flow="flow.yaml")[0]["status"] == "done")
    assert live.until_status("done").text() == text


def test_ctrl_c_stops_the_runs_and_tells_the_tabs(studio, model, write, cli):
    write(ONE_AGENT)
    model.script(say("So far", hang=True))
    live = follow(studio, start(studio)).until(lambda live: live.text())
    studio.process.send_signal(signal.SIGINT)
    live.until_status("stopped")
    assert studio.process.wait(10) == 0
    assert "Traceback" not in studio.process.stderr.read()
    assert [each["status"] for each in cli.json("runs")] == ["stopped"]
