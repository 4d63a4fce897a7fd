import itertools
import signal
import subprocess
import sys
import time
from pathlib import Path
from unittest.mock import Mock

import plait
from plait.store.database import database
from plait.store.runs import list_runs
from tests.engine import crashing
from tests.kit.scripted import call


def respond(request):
    if request.results:
        return f"{request.user} is settled."
    if request.system.startswith("lead"):
        return call("clerk", message=request.user)
    return call("pay", account=request.user)


def test_a_kill_at_any_journal_write_loses_and_doubles_nothing(model):
    model.respond = respond
    payments, pipes = Path("payments"), {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, crashing.__file__], text=True, **pipes) as runner:
        # The first commit opens the run; before it, there is nothing to resume.
        for moment in itertools.count(2):
            payments.write_text("")
            print(moment, file=runner.stdin, flush=True)
            if (code := int(runner.stdout.readline())) == 0:
                break
            assert code == -signal.SIGKILL
            stored = plait.find_run(list_runs(database(), 1)[0].run, tools=[crashing.pay])
            result = stored.resume()
            while result.status == "waiting":
                # As a person would: run it again only if it never took effect.
                [question, *_] = result.approvals
                paid = question.arguments["account"] in payments.read_text()
                result = (stored.deny if paid else stored.approve)(question.id)
            assert (result.status, result.text) == ("done", "a is settled.\n\nb is settled.")
            assert sorted(payments.read_text().split()) == ["a", "b"]
            assert sum(event.type == "leg_end" for event in stored.events()) == 8
    assert moment > 10  # Commits are shared, so their number varies with timing.


def test_after_a_power_cut_a_function_whose_start_was_lost_is_not_repeated(model, monkeypatch):
    model.respond = respond
    run = crashing.build().run("a").run
    # The disk kept only the run's opening, and the machine has just started again.
    database().execute("DELETE FROM journal")
    database().execute("UPDATE runs SET status = 'running', driver = '1-gone'")
    with monkeypatch.context() as clock:
        uptime, now = time.monotonic, time.monotonic()
        clock.setattr(
            "plait.engine.journal.time", Mock(time=time.time, monotonic=lambda: uptime() - now)
        )
        stored = plait.find_run(run, tools=[crashing.pay])
        assert [question.kind for question in stored.resume().approvals] == ["interrupted"]
    assert stored.resume().status == "waiting"
    assert stored.deny().status == "done"
    assert Path("payments").read_text() == "a\n"
