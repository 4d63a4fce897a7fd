import json
import os
import pkgutil
import pty
import re
import signal
import sqlite3
import subprocess
from pathlib import Path

import pytest

from plait.cli import commands
from tests.kit.command import PLAIT
from tests.kit.scripted import call, fail, say
from tests.kit.waiting import eventually

SUMS = """
    plait: 1
    nodes:
      ask: {type: input, message: Add up}
      solver: {type: agent, tools: [calculator], max_steps: 2}
    wires: [ask -> solver]
"""
GATE = "      gate: {type: approval}\n    wires: [ask -> solver"
ADD = call("calculator", expression="1+1")


@pytest.fixture
def flow(write):
    return write(SUMS)


def test_the_result_goes_to_stdout_and_plain_progress_to_stderr(model, cli, flow):
    model.script(ADD, "Two.")
    done = cli("run", flow, "-", stdin="\ufeffFrom a pipe\r\n")
    assert (done.returncode, done.stdout) == (0, "Two.\n")
    assert "calculator(1+1) → 2" in done.stderr and "30 tokens" in done.stderr
    assert "\x1b" not in done.stderr
    assert model.requests[0].user == "From a pipe"


def test_input_that_is_piped_but_not_asked_for_gets_a_warning(model, cli, flow):
    model.respond = lambda request: request.user
    piped = cli("run", flow, stdin="From a pipe")
    assert (piped.stdout, "add - after" in piped.stderr) == ("Add up\n", True)
    assert "warning" not in cli("run", flow).stderr


def test_a_line_that_is_not_under_its_own_heading_says_whose_it_is(model, cli, write):
    flow = """
        plait: 1
        nodes:
          ask: {type: input}
          each: {type: map, nodes: [steps]}
          steps: {type: pipeline, nodes: [solver]}
          solver: {type: agent}
        wires: [ask -> each]
    """
    model.respond = lambda request: say("Two.", delay=0.3 * (request.user == "slow"))
    lines = cli("run", write(flow), "slow\nquick").stderr.splitlines()
    assert [re.sub(r"  \d.*", "", line) for line in lines[2:8]] == [
        "  ▸ steps #1",
        "  ▸ steps #2",
        "    ✓ solver",
        "  ✓ steps #2",
        "    steps #1: ✓ solver",
        "  ✓ steps #1",
    ]


def test_json_is_one_object_whatever_the_outcome(model, cli, flow):
    model.script("Two.", fail(400, "No good"))
    outcomes = [cli("run", *words, "--json") for words in ([flow], [flow], ["gone.yaml"], [])]
    results = [json.loads(each.stdout) for each in outcomes]
    assert [(each.returncode, r["status"]) for each, r in zip(outcomes, results, strict=True)] == [
        (0, "done"),
        (1, "failed"),
        (2, "refused"),
        (2, "refused"),
    ]
    for result in results:
        assert {"run", "reason", "error", "text", "usage", "nodes", "approvals"} <= result.keys()
    assert results[0]["nodes"]["solver"]["text"] == "Two."
    assert [run["status"] for run in cli.json("runs")] == ["failed", "done"]
    assert cli.json("show", results[0]["run"][:8]) == results[0]


def test_events_are_json_lines(model, cli, flow):
    model.script(ADD, "Two.")
    events = [json.loads(line) for line in cli("run", flow, "--events").stdout.splitlines()]
    assert " ".join(event["type"] for event in events) == (
        "run_start node_start node_end node_start agentic_start leg_start leg_end agentic_step "
        "tool_start tool_end leg_start delta leg_end node_end run_end"
    )
    assert all(event["seq"] and event["at"] for event in events)


def test_an_agent_that_never_stops_exits_3_with_its_best_answer(model, cli, flow):
    model.respond = lambda request: ADD if request.tools else "About two."
    done = cli("run", flow)
    assert (done.returncode, done.stdout) == (3, "About two.\n")
    assert "max_steps" in done.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_closes_the_connection_and_keeps_the_partial_text(model, cli, flow, number):
    model.script(say("Half", hang=True))
    process = cli.start("run", flow, "--events")
    next(line for line in process.stdout if '"delta"' in line)
    process.send_signal(number)
    end = json.loads(process.stdout.readlines()[-1])
    assert (process.wait(), end["status"], end["text"]) == (130, "stopped", "Half")
    assert eventually(lambda: model.requests[0].closed_at)
    assert cli.json("show", cli.json("runs")[0]["run"])["text"] == "Half"


def test_after_kill_9_resume_makes_exactly_the_interrupted_call(model, cli, flow):
    model.script(ADD, ADD, say("Half", hang=True), "Two.")
    process = cli.start("run", flow, "--events")
    shown = next(json.loads(line) for line in process.stdout if '"delta"' in line)
    [run] = cli.json("runs")
    busy = cli("resume", run["run"])
    assert busy.returncode == 2 and "being driven by process" in busy.stderr
    process.kill()
    process.wait()
    assert cli.json("runs")[0]["status"] == "interrupted"

    flow.write_text("The journal has the flow as it was.")
    events = list(map(json.loads, cli("resume", run["run"], "--events").stdout.splitlines()))
    assert (events[-1]["status"], events[-1]["text"]) == ("done", "Two.")
    assert events[-1]["usage"]["input_tokens"] == 30
    assert events[0]["seq"] > shown["seq"]
    assert len(model.requests) == 4 and model.requests[3].body == model.requests[2].body
    again = cli("resume", run["run"])
    assert (again.stdout, len(model.requests)) == ("Two.\n", 4)
    assert "flow.yaml: This file has changed" in again.stderr


def test_no_key_is_shown_or_stored_even_when_the_provider_echoes_it(
    model, cli, write, home, monkeypatch
):
    key = "sk-test-0123456789abcdef"
    monkeypatch.setenv("MY_KEY", key)
    with (home / "models.yaml").open("a") as settings:
        settings.write("    api_key: env:MY_KEY\n")
    model.respond = lambda request: fail(401, f"Bad key: {request.headers['Authorization']}")
    flow = write(SUMS.replace("max_steps: 2", "verbose: true"))
    outputs = [cli("run", flow, *flags) for flags in ([], ["--json"], ["--events"])]
    assert all("Bad key" in each.stdout + each.stderr for each in outputs)
    assert "Add up" in outputs[1].stderr, "verbose logs the request"
    assert not any(key in each.stdout + each.stderr for each in outputs)
    assert not any(key.encode() in f.read_bytes() for f in home.rglob("*") if f.is_file())


def test_an_unreachable_model_fails_with_the_nodes_name(model, cli, flow, home):
    model.close()
    with (home / "models.yaml").open("a") as settings:
        settings.write("    tries: 1\n")
    result = cli.json("run", flow)
    assert result["status"] == "failed" and result["error"].startswith("solver: ")
    assert "127.0.0.1" in result["error"]


def test_a_terminal_shows_live_text_that_cannot_control_it(model, cli, flow):
    model.script(ADD, say("Two \x1b]0;title\x07 it is and stays", pace=0.05))
    screen, terminal = pty.openpty()
    process = cli.start(
        "run", flow, stdout=terminal, stderr=terminal, env=os.environ | {"TERM": "xterm"}
    )
    os.close(terminal)
    shown = subprocess.run(["cat"], stdin=screen, capture_output=True).stdout.decode()
    os.close(screen)
    assert process.wait() == 0
    assert "leg 2" in shown and "calculator(1+1)" in shown
    assert "\x1b]0;" not in shown and "\\x1b]0;title" in shown


def test_show_draws_the_run_as_a_tree(model, cli, flow):
    model.script(ADD, "Two.")
    lines = cli("show", cli.json("run", flow)["run"]).stdout.splitlines()
    assert [line.split("  ")[0] for line in lines[1:3]] == ["├─ ✓ ask", "└─ ✓ solver"]
    assert "├─ leg 1" in lines[3] and "15 tokens · $0.00002" in lines[3]
    assert "calculator(1+1) → 2" in lines[4]
    assert "There is no run 'zzz'" in cli("show", "zzz").stderr


def test_many_processes_share_one_new_store(model, cli, flow):
    model.respond = lambda request: "Two."
    processes = [cli.start("run", flow) for _ in range(6)]
    assert [process.communicate()[0] for process in processes] == ["Two.\n"] * 6
    assert [run["status"] for run in cli.json("runs")] == ["done"] * 6


def test_a_store_that_cannot_be_used_is_named_and_left_alone(model, cli, flow, home):
    (home / "plait.db").write_text("Not a database, " * 100)
    done = cli("run", flow)
    assert done.returncode == 1 and "Cannot use the store" in done.stderr
    assert (home / "plait.db").read_text() == "Not a database, " * 100
    assert not model.requests


def test_a_store_from_a_newer_plait_is_refused(cli, home):
    cli("runs")
    with sqlite3.connect(home / "plait.db") as store:
        store.execute("INSERT INTO migrations VALUES ('999_future')")
    assert "newer Plait" in cli("runs").stderr


def test_check_and_nodes(model, cli, flow, write):
    assert cli.json("check", flow) == {"errors": [], "warnings": [], "effects": []}
    broken = cli("check", write("plait: 1\nnodes: [", "broken.yaml"), "--json")
    assert broken.returncode == 2 and json.loads(broken.stdout)["errors"][0]["line"]
    agent = next(each for each in cli.json("nodes") if each["type"] == "agent")
    assert agent["settings"]["properties"]["max_steps"]["default"] == 50
    assert "routes.*.contains" in cli("nodes", "router").stdout
    assert not model.requests


@pytest.mark.parametrize("flag", ["--json", "--events"])
def test_ctrl_c_before_the_run_begins_still_prints_an_outcome(model, cli, flag):
    os.mkfifo("slow.yaml")
    process = cli.start("run", "slow.yaml", flag)
    with Path("slow.yaml").open("w"):  # This returns once the command is reading its flow.
        process.send_signal(signal.SIGINT)
        outcome = json.loads(process.stdout.read())
    assert (process.wait(), outcome["status"], process.stderr.read()) == (130, "stopped", "")
    assert outcome.keys() <= json.loads(cli("run", "gone.yaml", flag).stdout).keys()
    assert flag == "--events" or outcome.keys() == cli.json("run", "gone.yaml").keys()


def test_ctrl_c_does_not_wait_for_a_check_that_is_stuck(home, cli, write):
    (home / "models.yaml").write_text(
        "models: {m: {api: gemini, base_url: 'http://127.0.0.1', model_id: m,"
        " api_key: 'credential:key'}}"
    )
    os.mkfifo(secrets := home / "credentials.json")  # It holds the check up, as a keyring can.
    flow = write("plait: 1\nnodes: {ask: {type: input}, reply: {type: agent}}")
    process = cli.start("run", flow, "Hi", "--json")
    with secrets.open("w"):
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
    assert json.loads(process.stdout.read())["status"] == "stopped"


@pytest.mark.parametrize(("redirect", "code"), [(">&-", 0), ("2>&-", 0), ("- <&-", 2)])
def test_closed_streams_cause_no_traceback(model, flow, redirect, code):
    model.script("Two.")
    done = subprocess.run(f"{PLAIT} run {flow} {redirect}", shell=True, capture_output=True)
    assert (done.returncode, b"Traceback" in done.stderr) == (code, False)


def test_slips_in_a_command_get_their_remedy(cli, flow):
    assert "several words in quotes" in cli("run", flow, "two", "words").stderr
    assert "Did you mean 'flow.yaml'?" in cli("run", "flow").stderr
    assert "Did you mean 'resume'?" in cli("resum").stderr


def test_help_lists_every_command(cli):
    listed = {line.split()[0] for line in cli("--help").stdout.splitlines() if line[:2] == "  "}
    assert {module.name for module in pkgutil.iter_modules(commands.__path__)} <= listed


def test_a_failure_advises_a_resume_only_if_that_can_help(model, cli, write):
    text = """
        plait: 1
        nodes:
          ask: {type: input, message: Hi}
          a: {type: agent}
          line: {type: template, text: "Order {{input.order}}"}
        wires: [ask -> a -> line]
    """
    model.script(fail(400, "Not now"), "Seven")
    first = cli("run", write(text))
    run = cli.json("runs")[0]["run"]
    assert f"To try again: plait resume {run}\n" in first.stderr
    for told in (cli("resume", run).stderr, cli("show", run).stdout):
        assert "plait resume" not in told and told.endswith(f"plait fork {run} --from line\n")
    write(text.replace(".order", ""))
    assert cli("fork", run, "--from", "line").stdout == "Order Seven\n"


def test_a_step_that_has_since_passed_is_no_reason_to_resume(model, cli, write):
    flow = write("""
        plait: 1
        nodes:
          ask: {type: input, message: Hi}
          each: {type: map, nodes: [a, line]}
          a: {type: agent}
          line: {type: template, text: "{{input.order}}"}
        wires: [ask -> each]
    """)
    model.script(fail(400, "Not now"), "Seven")
    run = cli.json("run", flow)["run"]
    assert "plait resume" in cli("show", run).stdout
    told = cli("resume", run).stderr
    assert "plait resume" not in told and told.endswith("--from line\n")


def test_a_resume_does_not_tell_a_corrected_mistake_again(model, cli, write):
    shaped = SUMS.replace("max_steps: 2}", "output_schema: {type: object}}")
    flow = write(shaped.replace("    wires: [ask -> solver", f"{GATE} -> gate"))
    model.script(call("abacus"), "No JSON", "{}")
    told = cli("approve", cli.json("run", flow)["run"])
    assert told.stdout == "{}\n" and "solver" not in told.stderr


def test_python_functions_are_supplied_to_each_command_that_needs_them(model, cli, write):
    write("import plait\n@plait.tool(ask=True)\ndef stock(sku: str): return 12", "shop.py")
    flow, tools = write(SUMS.replace("calculator", "stock")), ("--tools", "shop:stock")
    assert "--tools MODULE:NAME" in cli("run", flow).stderr
    assert cli("check", flow, *tools).returncode == 0
    model.script(call("stock", sku="A"), call("stock", sku="B"), fail(400, "Not now"), "Twelve")
    run = cli.json("run", flow, *tools)["run"]
    codes = [cli(command, run, *tools).returncode for command in ("approve", "deny", "resume")]
    assert codes == [4, 1, 0] and model.requests[-1].results[0] == "12"
    model.script("Hello")
    assert cli("chat", flow, *tools, stdin="Hi\n").stderr.endswith("--tools shop:stock\n")


def test_a_rejected_text_can_be_asked_about_again(cli, write):
    nodes = "{ask: {type: input}, gate: {type: approval}, out: {type: template}}"
    run = cli.json("run", write(f"plait: 1\nnodes: {nodes}\nwires: [ask -> gate -> out]"), "Hi")
    assert f"plait deny {run['run']}" in cli("stop", run["run"]).stderr
    assert "To try again: plait resume" in cli("deny", run["run"]).stderr
