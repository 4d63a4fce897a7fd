import asyncio
import json
import os
import re
import signal
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

import plait
from plait.support.credentials import save_credential
from plait.tools.mcp.manage import add_server, list_servers, remove_server, try_server
from plait.tools.mcp.servers import Server
from tests.kit.command import PLAIT
from tests.kit.needs import program
from tests.kit.scripted import call, say, together
from tests.kit.tooling import agent_flow, results_of, step_flow
from tests.kit.waiting import eventually
from tests.models import wire

AWKWARD = str(Path(__file__).parent / "servers" / "awkward.py")


@pytest.fixture
def configure(home):
    return lambda **entry: (home / "mcp.json").write_text(json.dumps({"mcpServers": {"s": entry}}))


@pytest.fixture
def awkward(configure, tmp_path):
    """Sets up the hand-written server. `awkward.diary(word)` is what it noted after that word."""
    path = tmp_path / "diary"
    path.touch()

    def set_up(*habits, env=None, **entry):
        env = {"DIARY": str(path), **(env or {})}
        configure(command=sys.executable, args=["-S", AWKWARD, *habits], env=env, **entry)

    set_up.diary = lambda word: re.findall(rf"(?m)^{word} ?(.*)", path.read_text())
    set_up()
    return set_up


def step(tool, text="Go.", **settings):
    return step_flow("mcp", server="s", only=[tool], **settings).run(text)


def ask(model, *calls, **settings):
    return results_of(model, agent_flow("mcp", server="s", **settings), *calls)


def has_ended(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_the_git_server_reads_freely_and_asks_to_write(configure, model, write):
    configure(command=program("mcp-server-git"))
    subprocess.run([program("git"), "init", "-q"], check=True)
    repo = str(write("Tea", "notes.txt").absolute().parent)
    status = call("t_git_status", repo_path=repo)
    model.script(status, call("t_git_add", repo_path=repo, files=["notes.txt"]), status, say("Ok"))
    waiting = agent_flow("mcp", server="s").run("Go.")
    assert [(each.tool, each.effects) for each in waiting.approvals] == [("t_git_add", ["write"])]
    assert plait.find_run(waiting.run).approve().status == "done"
    before, _, after = model.requests[-1].results
    assert "Untracked" in before and "new file:   notes.txt" in after


def test_the_time_server_as_a_step(configure):
    configure(command=program("mcp-server-time"))
    assert json.loads(step("get_current_time", "Asia/Tokyo").text)["datetime"].endswith("+09:00")
    zones = {"source_timezone": "UTC", "target_timezone": "Asia/Tokyo"}
    assert "T21:00:00+09:00" in step("convert_time", "12:00", arguments=zones).text
    assert "T10:00:00+09:00" in step("convert_time", json.dumps(zones | {"time": "01:00"})).text
    assert "Nowhere" in step("get_current_time", "Nowhere/Town").error


def test_the_everything_server(configure, model):
    configure(command=program("mcp-server-everything"))
    total, image, links, resource, mistake = ask(
        model,
        call("t_get-sum", a=2, b=3),
        call("t_get-tiny-image"),
        call("t_get-resource-links", count=1),
        call("t_get-resource-reference"),
        call("t_get-sum", a="two"),
    )
    assert "5" in total and "[image/png" in image and "](demo://" in links
    assert "plaintext resource" in resource and "expected number" in mistake
    assert "data:image/png;base64,iVBOR" in json.dumps(model.requests[-1].body)
    assert "2" in step("get-sum", "1", arguments={"a": 1}).text


def test_every_page_is_listed_and_awkward_names_lead_to_the_right_tools(awkward, model):
    def call_the_first_five(request):
        return "Ok" if request.results else together(*map(call, request.tools[:5]))

    model.respond = call_the_first_five
    assert agent_flow("mcp", server="s").run("Go.").status == "done"
    names = model.requests[0].tools
    assert len(set(names)) == 13 and all(re.fullmatch(r"[\w-]{1,64}", name) for name in names)
    assert model.requests[1].results == ["a.b", "a_b", "a/b", *(f"{'long_' * 20}{n}" for n in "12")]


@pytest.mark.parametrize("api", wire.APIS)
def test_references_dotted_names_and_errors_suit_every_protocol(awkward, model, home, api):
    wire.configure(home, model.url, api)
    calls = [("t_tree", '{"root": {"twigs": ["oak"]}}'), ("t_a_b", "{}"), ("t_fail", "{}")]
    model.script(wire.turn(api, calls=calls), wire.turn(api, "Ok"))
    assert agent_flow("mcp", server="s", only=["tree", "a.b", "fail"]).run("Go.").text == "Ok"
    offered, answered = (json.dumps(request.body) for request in model.requests)
    assert "twigs" in offered and "$ref" not in offered and "$defs" not in offered
    assert answered.count("oak") == 2 and "No tea" in answered
    assert sorted(awkward.diary("call")) == ["a.b", "fail", "tree"]


def test_only_must_name_real_tools_and_a_step_just_one(awkward):
    assert "has no tool 'tre'. Did you mean 'tree'?" in step("tre").error
    result = step_flow("mcp", server="s").run("Go.")
    assert result.status == "refused" and "Name it in 'only'" in result.error


def test_errors_time_outs_and_a_death_go_back_to_the_model(awkward, model):
    calls = map(call, ("t_pid", "t_fail", "t_reject", "t_hang", "t_pid", "t_die", "t_pid"))
    first, failed, rejected, hung, same, died, fresh = ask(model, *calls, timeout=1)
    assert "No tea" in failed and "Not like that" in rejected and "within 1 seconds" in hung
    assert "stopped before it answered" in died and "Out of biscuits" in died
    assert first == same != fresh and awkward.diary("start") == [first, fresh]
    assert awkward.diary("notifications/cancelled")


def test_a_server_is_reused_until_it_dies_or_its_entry_changes(awkward):
    first = step("pid").text
    assert step("pid").text == first
    os.kill(int(first), signal.SIGKILL)
    eventually(lambda: not psutil.pid_exists(int(first)))
    second = step("pid").text
    awkward(env={"NEW": 1})
    assert awkward.diary("start") == [first, second] and step("pid").text != second
    eventually(lambda: has_ended(second))


async def test_runs_share_one_start_and_stopping_one_spares_the_rest(awkward):
    hanging = step_flow("mcp", server="s", only="hang").start("Go.")
    flow = step_flow("mcp", server="s", only="pid")
    results = await asyncio.gather(*(flow.arun("Go.") for _ in range(5)))
    await asyncio.to_thread(eventually, lambda: "hang" in awkward.diary("call"))
    hanging.stop()
    assert (await hanging).status == "stopped"
    results.append(await flow.arun("Go."))
    assert [result.text for result in results] == awkward.diary("start") * 6


def test_check_starts_nothing_and_a_stubborn_server_ends_with_plait(awkward, cli):
    awkward("stubborn")
    step_flow("mcp", server="s", only="pid").save("flow.yaml")
    assert cli.json("check", "flow.yaml")["effects"] == ["read", "write"]
    assert awkward.diary("start") == []
    assert has_ended(cli("run", "flow.yaml", "Go.").stdout)


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
def test_ctrl_c_does_not_wait_for_a_busy_server(awkward):
    awkward("busy")
    step_flow("mcp", server="s", only="hang").save("flow.yaml")
    # With no end to the SDK's patience, only Plait's own signal lets the process exit.
    patient = (
        "import mcp.client.stdio as sdk; sdk.PROCESS_TERMINATION_TIMEOUT = 600; "
        f"import runpy; runpy.run_path({PLAIT!r}, run_name='__main__')"
    )
    with subprocess.Popen([sys.executable, "-c", patient, "run", "flow.yaml", "Go."]) as process:
        eventually(lambda: awkward.diary("call"))
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
    assert awkward.diary("terminated")


def test_a_step_drops_the_line_end_after_a_value(awkward):
    assert json.loads(step("tree", "oak\n").text) == {"root": "oak"}


def test_a_resume_takes_the_listing_from_the_journal(awkward, cli):
    step_flow("mcp", server="s", only="change").save("flow.yaml")
    waiting = cli.json("run", "flow.yaml", "Go.")
    assert plait.find_run(waiting["run"]).deny().status == "failed"
    assert len(awkward.diary("start")) == 1 and awkward.diary("call") == []


def test_a_server_gets_its_own_secrets_and_no_others(awkward, monkeypatch):
    monkeypatch.setenv("OTHER_API_KEY", "not-for-this-server")
    monkeypatch.setenv("REGION", "northern-hills")
    save_credential("mine", "saved-0123456789")
    awkward(
        env={
            "A": "credential:mine",
            "B": "${REGION}/${UNSET:-x}",
            "C": 8,
            "MY_TOKEN": "typed-01234",
        }
    )
    seen = step("env").text
    assert "'A': '[hidden]', 'B': 'northern-hills/x', 'C': '8', 'MY_TOKEN': '[hidden]'" in seen
    assert "OTHER_API_KEY" not in seen and "PLAIT_HOME" not in seen
    assert seen.endswith(f" in {Path.home()}")


def test_a_server_that_does_not_start_says_why(awkward, configure):
    awkward("mute", startup_timeout=0.3)
    assert "did not answer within 0.3 seconds" in step("pid").error
    awkward("circular")
    assert "over 1,000 tools or pages" in step("pid").error
    configure(command=sys.executable, args=["-c", "raise SystemExit('No licence')"])
    assert re.search("(?s)could not be started.*No licence", step("pid").error)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "There is no MCP server 's'"),
        ('{"mcpServers": {\n"s": {"command" "x"}}}', "mcp.json:2: This is not valid JSON"),
        ("[]", "lists no servers"),
        ('{"mcpServers": {"s": {"disabled": "\\ud800"}}}', "Correct its entry"),
        ("```json\n{}\n```", "Remove the ``` lines"),
        ("{\N{LEFT DOUBLE QUOTATION MARK}mcpServers", "Retype the left double quotation mark"),
        ('{"mcpServers": {"s": {}}, "mcpServers": {}}', '"mcpServers" is there twice'),
        ('{"mcpServers": {"s": {}}, "servers": {"t": {}}}', "There are both"),
        ('{"mcpServers": {"s": {}}, "servers": {}}', "needs a 'command' or a 'url'"),
        ('{"mcpServers": {"s": {"command": "sh", "enabled": false}}}', "is disabled"),
        ('{"mcpServers": {"s": {"command": "sh", "cwd": "/no/such"}}}', "Correct its 'cwd'"),
        ('{"mcpServers": {"s": {}}}', "needs a 'command' or a 'url'"),
        ('{"mcpServers": {"s": {"command": "no-such-program"}}}', "needs the program"),
        ('{"mcpServers": {"s": {"command": "sh -c x"}}}', "Move them to 'args'"),
        ('{"mcpServers": {"s": {"command": "sh", "args": "x"}}}', "$.args"),
        ('{"mcpServers": {"s": {"command": "sh", "disabled": true}}}', "is disabled"),
        ('{"mcpServers": {"s": {"command": "sh", "env": {"A": "${UNSET}"}}}}', "UNSET is not set"),
        ('{"mcpServers": {"s": {"url": "${credential:gone}"}}}', "no credential 'gone'"),
        ('{"mcpServers": {"s": {"url": "http://localhost", "type": "sse"}}}', "streamable HTTP"),
    ],
)
def test_a_faulty_entry_refuses_the_run(home, text, cause):
    (home / "mcp.json").write_text(text)
    result = step("pid")
    assert result.status == "refused" and cause in result.error


def test_the_file_as_editors_save_it(awkward, home):
    entry = json.dumps(json.loads((home / "mcp.json").read_text())["mcpServers"]["s"])
    text = f'\ufeff{{\r\n\t// Mine\r\n\t"servers": {{"bad": 1, /* "x" */ "s": {entry},}},\r\n}}'
    (home / "mcp.json").write_bytes(text.encode())
    assert step("a/b").text == "a/b"
    with pytest.raises(plait.Refused, match="comments"):
        remove_server("bad")


@contextmanager
def http_server(port=0):
    """The SDK's own server, behind a check of its key. Yields its port."""
    import uvicorn
    from mcp.server.mcpserver import MCPServer
    from mcp.types import ToolAnnotations
    from starlette.responses import Response

    tools = MCPServer("remote", log_level="CRITICAL")

    @tools.tool(annotations=ToolAnnotations(read_only_hint=True))
    def repeat(times: int) -> str:
        return "ab" * times

    inner = tools.streamable_http_app()

    async def app(scope, receive, send):
        known = (
            scope["type"] != "http"
            or (b"authorization", b"Bearer k-0123456789") in scope["headers"]
        )
        await (inner if known else Response(status_code=401))(scope, receive, send)

    server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
    with socket.create_server(("127.0.0.1", port)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield listener.getsockname()[1]
        finally:
            server.should_exit = True
            thread.join()


def test_streamable_http_with_a_key_and_across_a_restart(configure):
    save_credential("remote", "k-0123456789")
    with http_server() as port:
        url = f"http://127.0.0.1:{port}/mcp"
        configure(url=url)
        assert "HTTP 401; check its 'headers'" in step("repeat", "1").error
        configure(type="http", url=url, headers={"Authorization": "Bearer ${credential:remote}"})
        assert step("repeat", "2").text == "abab"
        assert step("repeat", "1000000").text == "ab" * 1_000_000
        assert "over the 10,000,000 characters" in step("repeat", "5000001").error
    assert "stopped before it answered" in step("repeat", "1").error
    assert "could not be reached" in step("repeat", "1").error
    with http_server(port):
        assert step("repeat", "1").text == "ab"


async def test_servers_are_added_listed_tried_and_removed(awkward, home):
    saved = json.loads((home / "mcp.json").read_text()) | {"theme": "dark"}
    (home / "mcp.json").write_text(json.dumps(saved))
    add_server("web", Server(url="https://me:secret@host.example/secret", headers={"A": "secret"}))
    add_server("broken", Server(command="no-such-program", args=["--key", "secret"]))
    listed = list_servers()
    assert [each.target for each in listed] == [sys.executable, "host.example", "no-such-program"]
    assert "secret" not in repr(listed) and awkward.diary("start") == []
    assert len((await try_server("s")).tools) == 13 and has_ended(*awkward.diary("start"))
    assert "could not be started" in (await try_server("broken")).error
    with pytest.raises(plait.Refused, match="needs a 'command' or a 'url'"):
        add_server("empty", Server())
    remove_server("web")
    remove_server("broken")
    assert json.loads((home / "mcp.json").read_text()) == saved
