import json
import os
import time

import plait
from plait.store import served
from plait.store.database import database
from plait.store.prune import prune
from tests.kit.scripted import call, say

DAY = 86_400


def echo(text="{{input}}", kind="template"):
    settings = {"text": text} if kind == "template" else {}
    return plait.Flow().add("ask", "input").add("out", kind, **settings).wire("ask", "out")


def age_all(days):
    sql = "UPDATE runs SET started = started - ?, ended = ended - ?"
    database().execute(sql, (days * DAY, days * DAY))


def size(home):
    return sum(file.stat().st_size for file in home.glob("plait.db*"))


def test_old_runs_go_with_their_journal_and_flow_and_the_space_comes_back(cli, home):
    for _ in range(210):
        echo("old {{input}}").run(os.urandom(10_000).hex())
    shared = echo().run("old").run
    age_all(31)
    recent = echo().run("recent").run
    before = size(home)
    assert cli("runs", "prune", "--dry-run").stdout == "It would delete 211 runs.\n"
    assert cli.json("runs", "prune", "--older-than", "5w")["runs"] == 0
    pruned = cli.json("runs", "prune")
    assert pruned["runs"] == 211
    if not database().shared:  # PostgreSQL frees the space later, by itself.
        assert size(home) < before / 20 and pruned["freed_bytes"] > before / 2
    assert [each["run"] for each in cli.json("runs")] == [recent]
    assert database().execute("SELECT DISTINCT run FROM journal") == [(recent,)]
    assert database().execute("SELECT count(*) FROM flows") == [(1,)]
    assert cli("replay", recent).stdout == "recent\n"
    assert "There is no run" in cli("show", shared).stderr


def test_space_comes_back_also_when_most_of_the_store_stays():
    for _ in range(20):
        echo().run("old" * 10_000)
    age_all(31)
    kept = [echo().run("new" * 10_000).run for _ in range(40)]
    assert prune(database(), time.time() - DAY).runs == 20
    assert database().execute("PRAGMA freelist_count") == [(0,)]
    assert {plait.find_run(run).replay().text for run in kept} == {"new" * 10_000}


def test_unfinished_runs_stay_unless_asked_and_a_running_one_always(cli, model, write):
    flow = write("{plait: 1, nodes: {ask: {type: input}, a: {type: agent}}, wires: [ask -> a]}")
    model.respond = lambda request: say("Thinking", hang=True)
    alive, dying = (cli.start("run", flow, "Hi", "--events") for _ in range(2))
    running, _ = (json.loads(each.stdout.readline())["run"] for each in (alive, dying))
    dying.kill()
    dying.wait()
    assert echo(kind="approval").run("Check").status == "waiting"
    age_all(100)
    assert cli.json("runs", "prune").items() >= {("runs", 0), ("spared", 3)}
    assert cli.json("runs", "prune", "--unfinished").items() >= {("runs", 2), ("spared", 1)}
    cli("stop", running)
    assert cli.json("show", running)["text"] == "Thinking"


def test_runs_that_start_meanwhile_are_whole(cli):
    for _ in range(600):  # Enough bytes for several turns.
        echo().run("old" * 4000)
    age_all(31)
    pruning, runs = cli.start("runs", "prune"), []
    while pruning.poll() is None:
        runs.append(echo().run("new").run)
    assert pruning.stdout.read().startswith("Deleted 600 runs")
    assert {plait.find_run(run).replay().text for run in runs} == {"new"}
    assert database().shared or database().execute("PRAGMA integrity_check") == [("ok",)]


def test_what_evaluations_saved_goes_and_what_people_saved_stays(cli, model, write):
    flow = write("{plait: 1, nodes: {ask: {type: input}, a: {type: agent, tools: [memory]}}}")
    model.respond = lambda r: "Noted." if r.results else call("memory_save", text=r.user)
    cli("test", "--live", write("message\nA case\n", "cases.csv"), "--flow", flow)
    plait.load(flow).run("A person", account="test-0123456789ab")
    for age, left in (("1h", [("A case",), ("A person",)]), ("0", [("A person",)])):
        cli("runs", "prune", "--older-than", age)
        assert database().execute("SELECT text FROM memories ORDER BY text") == left


def test_an_age_that_cannot_be_read_deletes_nothing(cli):
    echo().run("Hi")
    for age in ("3m", "-1", "soon"):
        done = cli("runs", "prune", f"--older-than={age}")
        assert (done.returncode, "like 12h" in done.stderr) == (2, True)
    assert len(cli.json("runs")) == 1


def test_a_served_run_leaves_no_trace_of_its_owner(cli):
    run = echo().run("old").run
    served.accept(database(), served.ServedRun(run, "ann", "echo", "s", 0), "ann", "key")
    age_all(31)
    assert cli.json("runs", "prune")["runs"] == 1
    assert database().execute("SELECT run FROM served_runs") == []
