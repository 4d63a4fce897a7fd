import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import plait
from plait.store import ledger
from plait.store.database import connect, database
from plait.support.credentials import save_credential
from scripts.cluster import free_port
from tests.kit.on_postgres import on_postgres, postgres
from tests.kit.postgres import PASSWORD
from tests.kit.scripted import say
from tests.kit.tooling import step_flow
from tests.kit.waiting import eventually
from tests.serve.client import new_key
from tests.serve.conftest import serve
from tests.serve.flows import PLAIN, REVIEW
from tests.serve.test_life import until_text
from tests.serve.test_runs import text_of

__all__ = ["on_postgres", "postgres", "serve"]


def test_many_processes_set_up_one_store_and_leave_no_file(model, cli, write, home):
    model.respond = lambda request: "100% \0 sure?"
    processes = [cli.start("run", write(PLAIN), f"Is {n}% '?'") for n in range(3)]
    assert all("sure?" in process.communicate()[0] for process in processes)
    assert sorted(run["message"] for run in cli.json("runs")) == [f"Is {n}% '?'" for n in range(3)]
    stored = plait.find_run(plait.agent().run("Nul \0 and \\ é").run)
    assert (stored.events()[0].message, stored.result().text) == (
        "Nul \0 and \\ é",
        "100% \0 sure?",
    )
    assert not (home / "plait.db").exists()


def test_a_restart_is_not_noticed_by_a_run_in_mid_call(model, cli, write, postgres):
    model.script(say("Thinking", hang=True))
    process = cli.start("run", write(PLAIN), "Hi", "--events")
    stored = plait.find_run(json.loads(process.stdout.readline())["run"])
    eventually(lambda: model.requests)
    postgres.stop()
    postgres.start()
    eventually(lambda: stored.summary().status == "running")
    assert "is being driven" in stored.resume().error
    assert stored.stop().status == "stopped"


def test_those_who_wait_for_a_run_are_kept_through_an_outage(serve, model, postgres):
    server = serve(bot=PLAIN)
    model.script(*[say("Lost " * 10, pace=0.2)] * 2)
    model.respond = lambda request: "Whole."
    events = server.events(server.start("bot"))
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(server.using(server.key).run, "bot")
        seen = until_text(events)
        eventually(lambda: len(model.requests) == 2)
        postgres.stop()
        try:
            eventually(lambda: len(server.logged("run_left")) == 2)
        finally:
            postgres.start()
        assert waiting.result()["text"] == text_of([*seen, *events]) == "Whole."
    assert [line["status"] for line in server.logged("run_end")] == ["done", "done"]


def test_a_shutdown_during_an_outage_loses_no_run(serve, model, postgres):
    server = serve("--drain", 0, bot=PLAIN)
    model.script(say("Half", hang=True), "Whole.")
    until_text(server.events(run := server.start("bot")))
    postgres.stop()
    try:
        server.process.terminate()
        assert server.process.wait() == 0
    finally:
        postgres.start()
    assert serve().wait(run)["text"] == "Whole."


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda url: url.replace(PASSWORD, "wrong-horse"), "password authentication failed"),
        (lambda url: f"{url}?port={free_port()}", "Check that PostgreSQL is up"),
        (lambda url: f"{url}_gone", "does not exist"),
        (lambda url: url.replace("horse", "ho@horse"), "write @ as %40"),
        (lambda url: url.replace("horse", "%horse"), "% as %25"),
        (lambda url: url.replace("postgresql", "mysql"), "is not a PostgreSQL URL"),
    ],
)
def test_a_store_that_cannot_be_reached_is_named_without_its_password(
    on_postgres, monkeypatch, spoil, cause
):
    monkeypatch.setenv("PLAIT_DATABASE_URL", spoil(on_postgres))
    error = plait.Flow().add("ask", "input").run("Hi").error
    assert cause in error and "horse" not in error


def test_a_database_in_other_use_is_left_alone(on_postgres, cli):
    import psycopg

    with psycopg.connect(on_postgres, autocommit=True) as connection:
        connection.execute("CREATE TABLE runs (miles int)")
        assert "an empty database" in cli("runs").stderr
        tables = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
        assert connection.execute(tables).fetchall() == [("runs",)]


def test_the_sql_tool_cannot_reach_the_store(on_postgres):
    save_credential("store", on_postgres.replace("postgresql:", "postgres:"))
    result = step_flow("sql", connection="store").run("SELECT * FROM account_keys")
    assert "out of a tool's reach" in result.error


def test_a_sqlite_store_is_copied_whole_and_once(on_postgres, model, cli, write, home, monkeypatch):
    assert "no SQLite store" in cli("store", "copy").stderr
    model.respond = lambda request: f"{len(request.messages)} messages"
    bot = plait.load(write(PLAIN))
    with monkeypatch.context() as before:
        before.delenv("PLAIT_DATABASE_URL")
        for _ in range(120):
            bot.run("Hello \0")
        bot.run("Hello", session="s")
        waiting = plait.load(write(REVIEW, "review.yaml")).run("Draft").run
        new_key("ann", credits=5, approver=True)
        assert "is not set" in cli("store", "copy").stderr
        listed = cli.json("runs"), cli.json("accounts")
    assert "122 runs" in cli("store", "copy").stdout
    for run in listed[0]:
        run["message"] = run["message"].replace("\0", "\ufffd")
    assert (cli.json("runs"), cli.json("accounts")) == listed
    assert ledger.balance_of(database(), "ann").left == ledger.units(5)
    assert bot.run("Again", session="s").text == "4 messages"
    assert plait.find_run(waiting).approve().text == "Draft"
    assert "is not empty" in cli("store", "copy").stderr
    assert connect(home).execute("SELECT COUNT(*) FROM runs") == [(122,)]


def test_the_embedded_default_imports_none_of_this(monkeypatch):
    monkeypatch.delenv("PLAIT_DATABASE_URL")
    program = (
        "import sys, plait, plait.server.serve.process, plait.cli.commands.serve;"
        "assert plait.Flow().add('ask', 'input').run('Hi').status == 'done';"
        "print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "plait.store.sqlite" in loaded
    assert not loaded & {"psycopg", "temporalio", "plait.cluster", "plait.store.postgres"}
