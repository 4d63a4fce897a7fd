import os
import subprocess
import sys

import plait
from plait.store.database import database
from plait.store.pages import fence
from tests.kit.scripted import call, say
from tests.kit.waiting import eventually

# The system refuses every write to a file, from the first model call until a line is read.
ON_A_FULL_DISK = """
import resource, sys, plait
from resource import RLIM_INFINITY, RLIMIT_FSIZE

def look() -> str:
    resource.setrlimit(RLIMIT_FSIZE, (0, RLIM_INFINITY))
    return "Seen."

result = plait.agent(tools=[look]).run("Go")
print(result.run, result.status, plait.find_run(result.run).summary().status, flush=True)
input()
resource.setrlimit(RLIMIT_FSIZE, (RLIM_INFINITY, RLIM_INFINITY))
input()
"""


def limit_the_store(more_pages):
    [(pages,)] = database().execute("PRAGMA page_count")
    database().execute(f"PRAGMA max_page_count = {pages + more_pages}")


async def test_after_a_lost_write_nothing_is_written_and_the_same_process_can_resume(model):
    paid, long = [], os.urandom(100_000).hex()

    def pay() -> str:
        paid.append(1)
        return "Paid."

    flow = plait.agent(tools=[pay])
    model.script(call("pay"), say(long), say(long))
    limit_the_store(10)  # Small pages still fit, after the large one has failed.
    result = await flow.arun("Go")
    assert result.status == "failed" and "disk is full" in result.error
    stored = plait.find_run(result.run, tools=[pay])
    assert stored.summary().status == stored.result().status == "interrupted"
    assert "run_end" not in [event.type for event in stored.events()]

    limit_the_store(10_000)
    assert (await stored.aresume()).text == long
    assert paid == [1] and len(model.requests) == 3
    numbers = database().execute("SELECT page FROM journal ORDER BY page")
    assert numbers == [(number,) for number in range(len(numbers))]


async def test_a_side_effect_whose_start_cannot_be_written_does_not_begin(model):
    paid = []

    def pay(note: str) -> str:
        paid.append(note)
        return "Paid."

    model.script(call("pay", note=os.urandom(100_000).hex()))
    limit_the_store(10)
    assert (await plait.agent(tools=[pay]).arun("Go")).status == "failed"
    assert not paid and len(model.requests) == 1


def test_a_process_that_lives_on_lets_go_of_the_run_once_there_is_room(model, cli):
    model.respond = lambda request: "Done." if request.results else call("look")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", ON_A_FULL_DISK], text=True, **pipes) as process:
        run, *statuses = process.stdout.readline().split()
        assert statuses == ["failed", "interrupted"]
        print(file=process.stdin, flush=True)
        eventually(lambda: plait.find_run(run).summary().status == "interrupted")
        assert process.poll() is None
        print(file=process.stdin, flush=True)
    assert cli.json("runs")[0]["status"] == "interrupted"


async def test_one_runs_conflict_leaves_the_others_in_its_commit_alone():
    flow = plait.Flow().add("ask", "input").add("say", "template", text="{{input}}")
    runs = [flow.wire("ask", "say").start("0"), flow.start("1"), flow.start("2")]
    fence(database(), runs[1].id)
    for run in runs:  # As when a turn of the loop ends a model call in each.
        run.journal.record("step", "", None)
    runs[0].journal.commit()
    assert [(await run).status for run in runs] == ["done", "failed", "done"]
