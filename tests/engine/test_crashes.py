import itertools
import signal
import subprocess
import sys
from pathlib import Path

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
    assert moment > 15
