"""The examples of composition, started with `plait new` and run on a scripted model."""

from pathlib import Path

import pytest

from tests.kit.scripted import call


@pytest.fixture
def run(cli):
    def run(template):
        assert cli("new", template).returncode == 0
        result = cli.json("run", f"{template}.yaml")
        assert result["status"] == "done", result["error"]
        return result

    return run


def test_calculator(model, run):
    model.script(call("calculator", expression="1234*5678"))
    model.respond = lambda request: request.results[0]
    assert run("calculator")["text"] == "7006652"


def test_writer_and_critic(model, run):
    model.script("Shut.", "Say when.", "We close at 6.", call("stop_feedback", reason="Clear."))
    assert run("writer-critic")["text"] == "We close at 6."


def test_research(model, run):
    model.respond = lambda r: r.user if "Weigh" in r.system else r.system.split(".")[0][-7:]
    assert run("research")["text"].endswith("In favour:\n favour\n\nAgainst:\nagainst\n")


def test_triage(model, run):
    model.script('{"topic": "billing", "request": "Charged twice."}', "Refunded.")
    result = run("triage")
    assert result["text"] == "Refunded.\n\nCustomer care"
    assert result["nodes"]["technical"]["status"] == "skipped"


def test_batch(model, run):
    model.respond = lambda request: request.user.split()[-1]
    assert run("batch")["text"].split() == ["hikers.", "students.", "cyclists."]


def test_team(model, run):
    model.script(call("accountant", message="Cost?"), call("calculator", expression="17*24*1.35"))
    model.respond = lambda request: request.results[0]
    assert run("team")["text"] == "550.8"


def test_new_lists_templates_and_overwrites_nothing(cli, write):
    assert "writer-critic" in cli("new").stdout
    mine = write("Mine", "triage.yaml")
    assert (cli("new", "triage").returncode, mine.read_text()) == (2, "Mine")
    assert "Did you mean 'triage'?" in cli("new", "triag").stderr


@pytest.mark.parametrize(
    ("path", "written"),
    [
        ("flows/", "flows/batch.yaml"),
        (".", "batch.yaml"),
        ("mine", "mine.yaml"),
        ("a.yml", "a.yml"),
    ],
)
def test_new_writes_a_file_that_the_server_would_find(cli, path, written):
    assert cli("new", "batch", path).stdout.startswith(f"Wrote {written}.")
    assert Path(written).is_file()
