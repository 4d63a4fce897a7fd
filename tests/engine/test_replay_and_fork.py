import json

import pytest

import plait
from tests.kit.scripted import call, fail, say
from tests.kit.waiting import eventually

FLOW = """
    plait: 1
    nodes:
      ask: {type: input, message: Go}
      first: {type: agent, prompt: first, tools: [sums]}
      sums: {type: calculator}
      aside: {type: agent, prompt: aside}
      refine: {type: loop, nodes: [writer, critic], max_passes: 2}
      writer: {type: agent, prompt: writer}
      critic: {type: agent, prompt: critic}
      last: {type: agent, prompt: last}
    wires: [ask -> first -> refine -> last, ask -> aside]
"""


def by_name(request):
    if request.tools and not request.results:
        return call(request.tools[0], expression="1+1")
    return f"From {request.system.split()[0]}."


@pytest.fixture
def run(model, write):
    model.respond = by_name
    result = plait.load(write(FLOW)).run()
    model.requests.clear()
    return result


def callers(model):
    return " ".join(request.system.split()[0] for request in model.requests)


def test_a_replay_needs_no_model_and_stores_nothing(run, model, cli, home):
    (home / "models.yaml").unlink()
    events = list(map(json.loads, cli("replay", run.run, "--events").stdout.splitlines()))
    assert (events[-1]["status"], events[-1]["text"]) == ("done", run.text)
    assert [e["result"] for e in events if e["type"] == "tool_end"] == ["2"]
    assert "From first." in [e["text"] for e in events if e["type"] == "delta"]
    assert (model.requests, len(cli.json("runs"))) == ([], 1)


def test_a_replay_repeats_no_side_effect(model):
    paid = []

    def pay() -> None:
        paid.append(1)

    model.script(call("pay"), "Paid.")
    run = plait.agent(tools=[pay]).run("Go")
    assert (plait.find_run(run.run, tools=[pay]).replay().text, paid) == ("Paid.", [1])


def test_a_replay_ends_as_the_run_did(model, write):
    async def respond(request):
        if request.system.startswith("first"):
            return say("Never ends", hang=True)
        return fail(400, "No good") if len(model.requests) > 1 else say("", drop=True)

    model.respond = respond
    failed = plait.load(write(FLOW)).run()
    model.respond = by_name
    limited = plait.load(write(FLOW)).run(budget=0.0001)
    for run in (failed, limited):
        again = plait.find_run(run.run).replay()
        assert (again.status, again.error, again.text) == (run.status, run.error, run.text)
    assert (failed.status, limited.status) == ("failed", "limit")


@pytest.mark.parametrize(
    ("node", "calls"),
    [
        ("last", "last"),
        ("aside", "aside"),
        ("refine", "writer critic writer critic last"),
        ("critic", "critic writer critic last"),
        ("sums", "first writer critic writer critic last"),
    ],
)
def test_a_fork_pays_only_for_its_node_and_what_follows(run, model, node, calls):
    fork = plait.find_run(run.run).fork(node)
    assert (fork.status, fork.text, callers(model)) == ("done", run.text, calls)
    assert fork.run != run.run
    assert fork.usage.input_tokens == 10 * len(model.requests)
    assert plait.find_run(fork.run).replay().text == run.text


def test_a_fork_reads_the_file_as_it_is_and_says_what_else_changed(run, model, cli, write):
    write(FLOW.replace("prompt: last", "prompt: final").replace("prompt: aside", "prompt: apart"))
    done = cli("fork", run.run, "--from", "last")
    assert done.stdout == "From apart.\n\nFrom final.\n"
    assert "'aside' has changed too, so it runs again." in done.stderr
    assert sorted(callers(model).split()) == ["apart", "final"]


def test_a_fork_from_an_unknown_node_changes_nothing(run, cli):
    done = cli("fork", run.run, "--from", "lsat")
    assert done.returncode == 2 and "Did you mean 'last'?" in done.stderr
    assert len(cli.json("runs")) == 1


def test_a_run_is_stopped_from_another_process_and_goes_on_later(model, cli, write):
    model.respond = lambda r: say("Half", hang=True) if r.system[:4] == "last" else by_name(r)
    process = cli.start("run", write(FLOW))
    eventually(lambda: callers(model).endswith("last"))
    [run] = [each["run"] for each in cli.json("runs")]
    for command in (["replay", run], ["fork", run, "--from", "last"]):
        assert "being driven" in cli(*command).stderr
    assert "ended stopped" in cli("stop", run).stdout
    assert process.wait() == 130
    assert "not running" in cli("stop", run).stderr
    assert cli.json("replay", run)["status"] == "stopped"
    model.requests.clear()
    model.respond = lambda request: say("Whole.", delay=0.15)
    assert (cli.json("resume", run)["status"], callers(model)) == ("done", "last")
