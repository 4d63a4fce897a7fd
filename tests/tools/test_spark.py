import asyncio
import signal
import subprocess
import sys
import threading
import time

import pytest

import plait
from plait.store.database import database
from plait.store.prune import prune
from plait.store.runs import list_runs
from plait.tools import spark
from tests.kit.characters import by_words_alone  # noqa: F401
from tests.kit.scripted import call, fail, say, together
from tests.kit.waiting import eventually

FLOW = """
    plait: 1
    name: Juno
    nodes:
      ask: {{type: input}}
      juno: {{type: agent, character: {{identity: Juno.}}, tools: [bg, calculator{tools}]{agent}}}
      bg: {{type: spark{spark}}}
      {more}
    wires: [ask -> juno]
"""


class Stage:
    """The character starts a spark for each word after `start`; `work` plays the sparks."""

    def __init__(self, model, write):
        self.model, self._write = model, write
        self.gate = threading.Event()
        self.gate.set()
        self.work = lambda request: f"found {request.user}"
        model.respond = self._respond

    def flow(self, spark="", tools="", agent="", more=""):
        return plait.load(
            self._write(FLOW.format(spark=spark, tools=tools, agent=agent, more=more))
        )

    @property
    def of_sparks(self):
        return [each for each in self.model.requests if each.user.startswith("job")]

    async def news(self, flow, session="s", **options):
        """What the character's next turn is told."""
        await flow.arun("News?", session=session, **options)
        return next(each for each in self.model.requests[::-1] if each.user == "News?").system

    async def _respond(self, request):
        if not request.user.startswith(("start", "News?")):
            while not self.gate.is_set():
                await asyncio.sleep(0.005)
            return self.work(request)
        if request.messages[-1]["role"] == "tool" or request.user == "News?":
            return "\n".join(request.results) or "Nothing."
        return together(*(call("bg", task=word) for word in request.user.split()[1:]))


@pytest.fixture
async def stage(model, write):
    stage = Stage(model, write)
    yield stage
    stage.gate.set()
    await plait.finish_sparks()


@pytest.fixture
def skip_ahead(monkeypatch):
    return lambda seconds: monkeypatch.setattr(spark, "clock", lambda: time.time() + seconds)


def sparks_run():
    return [run for run in list_runs(database(), 100) if run.name == "Juno (spark)"]


async def test_the_answer_never_waits_and_the_result_is_handed_once_to_its_session(stage):
    flow = stage.flow()
    stage.gate.clear()
    assert "has started" in (await flow.arun("start job1", session="s")).text
    assert [run.status for run in sparks_run()] == ["running"]
    assert "job1" not in await stage.news(flow)
    stage.gate.set()
    await plait.finish_sparks()
    assert "job1" not in await stage.news(flow, "other")
    assert "job1" not in await stage.news(flow, account="bo")
    assert "Result: found job1" in await stage.news(flow)
    await stage.news(flow)
    assert "found job1" not in str(stage.model.requests[-1].body)
    [own] = sparks_run()
    assert plait.find_run(own.run).replay().text == "found job1"
    assert [each["role"] for each in stage.of_sparks[0].messages] == ["system", "user"]


async def test_a_turn_that_fails_leaves_the_result_for_the_next(stage):
    flow = stage.flow()
    await flow.arun("start job1", session="s")
    await plait.finish_sparks()
    stage.model.script(fail(400, "No."))
    assert "found job1" in await stage.news(flow)
    assert "found job1" in await stage.news(flow)
    assert "found job1" not in await stage.news(flow)


async def test_a_failed_spark_is_reported(stage):
    flow = stage.flow()
    stage.work = lambda request: fail(400, "The oracle is out.")
    await flow.arun("start job1", session="s")
    await plait.finish_sparks()
    news = await stage.news(flow)
    assert "It failed" in news
    assert "The oracle is out." in news


@pytest.mark.parametrize(("wait", "told"), [(290, True), (310, False)])
async def test_a_result_expires_counting_from_the_sparks_end(stage, skip_ahead, wait, told):
    flow = stage.flow()
    stage.gate.clear()
    await flow.arun("start job1", session="s")
    skip_ahead(1000)
    stage.gate.set()
    await plait.finish_sparks()
    skip_ahead(1000 + wait)
    assert ("found job1" in await stage.news(flow)) == told


async def test_the_hourly_limit_holds_across_sessions_and_says_when(stage, skip_ahead):
    flow = stage.flow(", max_per_hour: 2")
    await flow.arun("start job1 job2", session="s")
    await plait.finish_sparks()
    skip_ahead(20 * 60)
    assert "Try again in 40 min" in (await flow.arun("start job3", session="t")).text
    skip_ahead(61 * 60)
    assert "has started" in (await flow.arun("start job4", session="u")).text
    assert len(sparks_run()) == 3


async def test_the_limit_at_once_holds_across_processes_until_one_dies(stage, cli):
    flow = stage.flow(", max_concurrent: 1")
    stage.gate.clear()
    other = cli.start("run", "flow.yaml", "start job1", "--session", "s")
    eventually(lambda: stage.of_sparks)
    assert "max_concurrent" in (await flow.arun("start job2", session="t")).text
    other.kill()
    other.wait()
    assert "has started" in (await flow.arun("start job3", session="u")).text
    assert "Its process ended" in await stage.news(flow)


async def test_max_turns_and_the_token_budget_are_the_sparks_own(stage):
    flow = stage.flow(", max_turns: 2", agent=", token_budget: 3000")
    stage.work = lambda request: call("calculator", expression="1") if request.tools else "So far."
    result = await flow.arun("start job1", session="s")
    await plait.finish_sparks()
    assert (result.status, result.usage.input_tokens) == ("done", 20)
    assert [len(each.results) for each in stage.of_sparks] == [0, 1, 2, 2]
    assert all(each.cap < 3000 for each in stage.of_sparks)
    assert "Unfinished result: So far." in await stage.news(flow)


async def test_a_spark_never_has_spark_m2m_or_self_prompt_even_through_a_sub_agent(stage):
    forbidden = "self_prompt, friend"
    more = f"aide: {{type: agent, tools: [bg, clock, {forbidden}]}}\n      "
    more += "friend: {type: m2m, to: flow.yaml}"
    flow = stage.flow(tools=f", aide, {forbidden}", more=more)
    stage.work = lambda r: "Ok." if r.results or r.user != "job1" else call("aide", message="job2")
    await flow.arun("start job1", session="s")
    await plait.finish_sparks()
    assert [each.tools for each in stage.of_sparks[:2]] == [["calculator", "aide"], ["clock"]]


async def test_without_inherit_tools_it_has_none(stage):
    await stage.flow(", inherit_tools: false").arun("start job1", session="s")
    await plait.finish_sparks()
    assert stage.of_sparks[0].tools == []


@pytest.mark.parametrize("granted", ["never", "allow", "run"])
async def test_it_has_its_parents_permissions_and_nobody_is_asked(stage, tmp_path, granted):
    flow, asked = stage.flow(tools=", files"), []
    stage.work = lambda r: "Ok." if r.results else call("files_write", path="out", content="x")

    async def ask(approval):
        asked.append(approval.arguments["path"])
        return plait.Decision(True, scope="run" if granted == "run" else "call")

    stage.model.script(call("files_write", path="own", content="x"), call("bg", task="job1"))
    allow = "write" if granted == "allow" else None
    await flow.arun("start", session="s", project=".", allow=allow, ask=ask)
    await plait.finish_sparks()
    assert "out" not in asked
    assert (tmp_path / "work/out").exists() == (granted != "never")
    assert ("denied" in stage.of_sparks[-1].results[0]) == (granted == "never")
    assert sparks_run()[0].status == "done"


async def test_parent_and_sparks_together_keep_to_the_budget_also_after_a_resume(stage):
    flow, budget = stage.flow(), 0.008

    def spend_all(request):
        return say("word", usage=(10, request.cap))

    stage.work = spend_all
    stage.model.script(together(call("bg", task="job1"), call("bg", task="job2")))
    stage.model.respond = lambda r: spend_all(r) if r.user != "start" else fail(400, "No.")
    failed = await flow.arun("start", session="s", budget=budget)
    await plait.finish_sparks()
    stage.model.respond = spend_all
    await plait.find_run(failed.run).aresume()
    costs = [run.cost_usd for run in list_runs(database(), 10)]
    assert len(costs) == 3
    assert all(costs)
    assert budget / 2 < sum(costs) <= budget


async def test_stopping_the_turn_stops_its_sparks(stage):
    flow = stage.flow()
    stage.gate.clear()
    run = flow.start("start job1", session="s")
    async for event in run.events():
        if event.type == "tool_end":
            run.stop()
    await plait.finish_sparks()
    assert [each.status for each in sparks_run()] == ["stopped"]


async def test_it_needs_a_session_and_a_replay_or_a_resume_starts_none(stage):
    flow = stage.flow()
    assert "needs a session" in (await flow.arun("start job1")).text
    stored = plait.find_run((await flow.arun("start job2", session="s")).run)
    assert (await stored.start_replay()).status == (await stored.aresume()).status == "done"
    assert len(sparks_run()) == 1


def test_a_setting_out_of_range_is_refused_with_its_range(model, write):
    with pytest.raises(plait.Refused, match="at least 1 and at most 5"):
        Stage(model, write).flow(", max_concurrent: 6")


@pytest.mark.parametrize(
    ("program", "status"),
    [
        ("flow.run('start job1', session='s')", "done"),
        ("asyncio.run(flow.arun('start job1', session='s'))", "stopped"),
    ],
)
def test_a_python_program_never_loses_a_spark_in_silence(model, write, program, status):
    stage = Stage(model, write)
    stage.flow()
    stage.gate.clear()
    code = f"import asyncio, plait; flow = plait.load('flow.yaml'); {program}; print(flush=True)"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], text=True, **pipes) as process:
        process.stdout.readline()
        stage.gate.set()
        warned = "finish_sparks" in process.stderr.read()
    assert ([run.status for run in sparks_run()], warned) == ([status], status == "stopped")


def test_ctrl_c_after_the_answer_stops_the_sparks_and_keeps_the_exit_code(model, write, cli):
    stage = Stage(model, write)
    stage.flow()
    stage.gate.clear()
    process = cli.start("run", "flow.yaml", "start job1", "--session", "s")
    assert any("Waiting for 1 spark" in line for line in process.stderr)
    process.send_signal(signal.SIGINT)
    assert process.wait() == 0
    assert [run.status for run in sparks_run()] == ["stopped"]


def test_the_command_prints_the_answer_and_then_lets_sparks_finish(model, write, cli):
    stage = Stage(model, write)
    stage.flow()
    stage.gate.clear()
    process = cli.start("run", "flow.yaml", "start job1", "--session", "s")
    assert "has started" in process.stdout.readline()
    stage.gate.set()
    assert "✓ spark: job1" in process.stderr.read()
    assert process.wait() == 0
    cli("run", "flow.yaml", "News?", "--session", "s")
    assert "found job1" in model.requests[-1].system


async def test_a_spark_that_is_resumed_to_its_end_is_heard_of(stage):
    flow = stage.flow()
    stage.work = lambda request: fail(400, "No.")
    await flow.arun("start job1", session="s")
    await plait.finish_sparks()
    assert "It failed" in await stage.news(flow)
    stage.work = lambda request: "found it"
    for heard in (True, False):
        await plait.find_run(sparks_run()[0].run).aresume()
        assert ("Result: found it" in await stage.news(flow)) == heard


async def test_a_spark_that_is_resumed_needs_a_place_and_holds_it(stage):
    flow = stage.flow(", max_concurrent: 1")
    stage.work = lambda request: fail(400, "No.")
    await flow.arun("start job1", session="s")
    await plait.finish_sparks()
    failed = plait.find_run(sparks_run()[0].run)
    stage.gate.clear()
    await flow.arun("start job2", session="s")
    refused = await failed.aresume()
    assert (refused.status, "max_concurrent" in refused.error) == ("refused", True)
    stage.gate.set()
    await plait.finish_sparks()
    stage.gate.clear()
    resumed = failed.start()
    assert "being driven" in (await failed.aresume()).error
    assert "max_concurrent" in (await flow.arun("start job3", session="s")).text
    stage.gate.set()
    assert (await resumed).status == "failed"
    assert "has started" in (await flow.arun("start job4", session="s")).text


async def test_pruning_takes_a_spark_only_once_it_counts_for_nothing(stage, skip_ahead):
    flow = stage.flow()
    for seconds, task in ((-7200, "job1"), (-1800, "job2")):
        skip_ahead(seconds)
        await flow.arun(f"start {task}", session="s")
        await plait.finish_sparks()
    assert prune(database(), time.time()).runs == 4
    assert database().execute("SELECT task FROM sparks") == [("job2",)]
