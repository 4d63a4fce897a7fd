import asyncio
import os
import socket
import sys
from pathlib import Path

import psutil
import pytest

import plait
from tests.kit.projects import agent_file, needs_sandbox, put
from tests.kit.scripted import call, say
from tests.kit.tooling import agent_flow, results_of, step_flow
from tests.kit.waiting import eventually


@pytest.fixture(params=[True, False], ids=["sandbox", "host"])
def sandbox(request):
    return request.param and bool(needs_sandbox())


def run(text, kind="terminal", allow="execute,host", **settings):
    return step_flow(kind, **settings).run(text, project=".", allow=allow)


def living(marker):
    return [p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == ["sleep", marker]]


def test_output_errors_and_exit_code(sandbox):
    assert run("echo a; echo b >&2; cat; pwd", sandbox=sandbox).text == f"a\nb\n{Path.cwd()}"
    assert run(r"printf 'caf\351'; exit 3", sandbox=sandbox).error == "t: caf�\n[Exit code 3.]"


def test_python_runs_in_the_project(sandbox):
    put("helper.py", "N = 6")
    code = "```python\nimport helper\nprint(helper.N * 7, 'é')\n```"
    assert run(code, "python", sandbox=sandbox).text == "42 é"
    assert "ZeroDivisionError" in run("1/0", "python", sandbox=sandbox).error


def test_no_key_is_in_the_environment(sandbox, monkeypatch):
    monkeypatch.setenv("ANY_NAME", "s3cret-value")
    seen = run("env", sandbox=sandbox).text
    assert "PATH=" in seen
    assert "s3cret" not in seen
    assert "PLAIT_HOME" not in seen


def test_time_and_output_are_bounded(sandbox, model):
    late = run("echo early; sleep 60", timeout=0.3, sandbox=sandbox)
    assert late.error == "t: early\n[Timed out after 0.3 s, and was stopped.]"
    flow, long = agent_flow("terminal", sandbox=sandbox), call("t", command="seq 300000")
    (text,) = results_of(model, flow, long, project=".", allow="execute,host")
    assert (text[:4], text[-7:], len(text) < 100_000) == ("1\n2\n", "\n300000", True)
    assert "bytes are left out" in text
    assert run("yes", sandbox=sandbox).error.endswith("[Stopped after 200 MB of output.]")


def test_a_background_job_neither_holds_up_the_call_nor_outlives_it(sandbox):
    marker = f"71.{os.getpid()}"
    assert run(f"sleep {marker} & echo ok", sandbox=sandbox).text == "ok"
    eventually(lambda: not living(marker))


async def test_stop_ends_the_whole_tree(sandbox):
    marker = f"72.{os.getpid()}"
    command = f"trap '' TERM INT; setsid sleep {marker} & (sleep {marker} &); sleep {marker}"
    started = step_flow("terminal", sandbox=sandbox).start(
        command, project=".", allow="execute,host"
    )
    await asyncio.to_thread(eventually, lambda: len(living(marker)) == 3)
    started.stop()
    assert (await started).status == "stopped"
    eventually(lambda: not living(marker))


def test_execute_does_not_cover_host():
    result = run("touch x", allow="execute", sandbox=False)
    assert (result.status, result.approvals[0].effects) == ("waiting", ["host"])
    assert not Path("x").exists()


def test_with_no_sandbox_on_the_system_the_effect_is_host(cli, model):
    flow = agent_file("terminal, python")
    planted = put("bin/bwrap", "#!/bin/sh\nexit 0\n")
    planted.chmod(0o755)
    environment = os.environ | {"PATH": str(planted.parent.resolve())}
    if sys.platform != "linux":
        pytest.skip("needs Linux")
    assert cli.json("check", flow, "--project", ".", env=environment)["effects"] == ["host"]


def test_the_network_needs_its_own_grant():
    needs_sandbox()
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = f"import socket; socket.create_connection({server.getsockname()}); print('in')"
        assert "ConnectionRefusedError" in run(code, "python").error
        assert run(code, "python", allow="execute,network").text == "in"


def test_the_users_home_is_no_project(monkeypatch):
    needs_sandbox()
    monkeypatch.setenv("HOME", str(Path.cwd()))
    assert "would protect nothing" in run("true").error


def test_the_example_repairs_its_project(cli, model):
    needs_sandbox()
    assert "plait run repair.yaml --project ." in cli("new", "repair").stdout
    tests = call("terminal", command="cd repair && python -m unittest")
    old, new = "quantity > BULK", "quantity >= BULK"
    model.script(
        tests,
        call("files_search", pattern="def line_total"),
        call("files_read", path="repair/invoice.py"),
        call("files_edit", path="repair/invoice.py", old=old, new=new),
        tests,
        say("Fixed."),
    )
    result = plait.load("repair.yaml").run(project=".", allow="write,execute")
    failing, found, source, _, passing = model.requests[-1].results
    assert result.text == "Fixed."
    assert "2000 != 1900" in failing
    assert found.startswith("repair/invoice.py:7:")
    assert old in source
    assert passing.endswith("OK")


def test_a_step_gives_just_what_was_printed_or_fails(sandbox):
    silent = run("true", sandbox=sandbox)
    assert (silent.status, silent.text) == ("done", "")
    assert run("seq 100000", sandbox=sandbox).text.split() == [str(n + 1) for n in range(100_000)]
    assert "printed over the 10,000,000 bytes" in run("seq 2000000", sandbox=sandbox).error
    assert run("seq 100000; exit 3", sandbox=sandbox).error.endswith("100000\n[Exit code 3.]")


def test_a_fence_and_windows_line_ends_are_no_part_of_a_command():
    assert run("```sh\r\nmkdir made\r\necho touch never\r\n```\r\n").text == "touch never"
    assert [path.name for path in Path().iterdir()] == ["made"]
