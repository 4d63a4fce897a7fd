"""What release 0.1.0 stored opens whole. Nothing in release_0_1_0/ is ever recorded again."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.kit.characters import by_words_alone  # noqa: F401
from tests.kit.scripted import call, say
from tests.serve.client import Server

RELEASED = Path(__file__).with_name("release_0_1_0")
FINISHED, DENIED, WAITING, KILLED = "b75a", "f528", "bf83", "8ba5"
ANNS_KEY = "plait_05e8fe6683_7f33a279cbc5a450e674863260bef4aed4e1fbace5fd502a"


@pytest.fixture(autouse=True)
def released(home):
    shutil.copytree(RELEASED, Path(), dirs_exist_ok=True)
    with closing(sqlite3.connect(home / "plait.db")) as db:
        db.execute("PRAGMA synchronous = OFF")
        db.executescript(Path("store.sql").read_text("utf-8"))


def move_here(cli, flow):
    assert cli("mv", f"/flows/{flow}", flow).returncode == 0


@pytest.mark.parametrize(("run", "text"), [(FINISHED, "Welcome, Ann."), (DENIED, "")])
def test_a_finished_run_is_shown_and_replayed_as_it_ended(cli, run, text):
    shown = cli.json("show", run)
    assert (shown["status"], shown["text"]) == ("done", text)
    assert cli.json("replay", run) | {"usage": shown["usage"]} == shown  # It spends nothing.


def test_a_waiting_run_is_approved_forked_and_kept_with_no_call_repeated(cli, model):
    move_here(cli, "order.yaml")
    assert len(cli.json("check", "order.yaml")["errors"]) == 2  # A new run would be refused.
    for result in cli.json("approve", WAITING), cli.json("fork", WAITING, "--from", "send"):
        assert (result["status"], result["text"]) == ("done", 'Sent {"count": 2}')
    assert not model.requests
    assert cli("keep", WAITING, "approved.test.yaml").returncode == 0
    assert "2 passed" in cli("test").stdout


def test_a_killed_run_makes_only_the_call_that_was_cut_short(cli, model):
    move_here(cli, "inn.yaml")
    assert cli.json("show", KILLED)["status"] == "interrupted"
    model.script(say("Welcome, Bob."))
    assert cli.json("resume", KILLED)["text"] == "Welcome, Bob."
    assert [request.results for request in model.requests] == [["Saved as revision 2."]]
    assert len(cli.json("revisions", "inn.yaml")) == 2


def test_a_character_keeps_its_session_memory_revision_and_permission(cli, model):
    move_here(cli, "inn.yaml")
    model.script(call("self_prompt", prompt="Offer tea."), say("Tea?"))
    assert cli.json("run", "inn.yaml", "What do I like?", "--session", "ann")["status"] == "done"
    sent = str(model.requests[0].messages)
    for known in "I am Ann.", "Welcome, Ann.", "Ann likes tea.", "Be brief and kind.":
        assert known in sent


def test_an_account_keeps_its_key_and_credits(cli, model, tmp_path):
    model.script(say("Good night."))
    with (tmp_path / "log").open("w") as log:
        server = Server(cli.start("serve", ".", "--port", 0, stderr=log), Path(log.name), ANNS_KEY)
    answer = server.run("inn", "Bye.")
    server.connections[0].close()
    assert answer["text"] == "Good night."
    [ann] = cli.json("accounts")
    assert (ann["balance_usd"], ann["spent_usd"]) == (4.99996, 0.00004)


def test_recording_a_test_again_brings_it_to_todays_rules(cli, model, write):
    nodes = """{ask: {type: input}, t: {type: template, text: '["{{input}}"]'}}"""
    write(f"{{plait: 1, nodes: {nodes}, wires: [ask -> t]}}")
    test = write(
        """
        plait_test: 1
        flow: flow.yaml
        message: 6"
        expect: {result: '["6""]'}
        calls: []
    """,
        "quote.test.yaml",
    )
    played = cli("test", test)
    assert played.returncode == 0 and "An earlier release's rules" in played.stdout
    assert cli("test", "--update", test).returncode == 0
    assert "plait_test: 2" in test.read_text() and '["6\\""]' in test.read_text()
