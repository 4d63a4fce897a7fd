import asyncio
import json
import signal
import threading
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from plait.store.database import database
from plait.store.prune import prune
from tests.kit import needs
from tests.kit.scripted import call, say
from tests.kit.waiting import eventually
from tests.serve.conftest import ECHO, HELPER
from tests.serve.test_accounts import WRITER
from tests.serve.test_runs import text_of

OUTER = """
plait: 1
nodes:
  ask: {type: input}
  think: {type: agent}
  inner: {type: flow, path: parts/inner.yaml}
wires: [ask -> think -> inner]
"""


def names(server):
    return [flow["flow"] for flow in server.get("/api/flows")]


def until_text(events):
    seen = [next(events)]
    while seen[-1]["type"] != "delta":
        seen.append(next(events))
    return seen


def test_edits_are_picked_up_and_a_broken_one_leaves_the_last_good_version(serve, model, write):
    inner = write(ECHO, "flows/parts/inner.yaml")
    write("services: {}", "flows/compose.yaml")
    server = serve(outer=OUTER)
    boss = server.account("boss", approver=True)
    model.respond = lambda request: "this"
    assert names(server) == ["outer"] and not server.logged("flow_refused")

    reviewed = OUTER.replace("think: {type: agent}", "think: {type: approval}")
    write(reviewed, "flows/held.yaml")
    eventually(lambda: "held" in names(server))
    under_way = server.run("held", "that")["run"]
    write(ECHO.replace("You said", "Changed"), inner)
    eventually(lambda: server.run("outer")["text"] == "Changed this")
    boss.post(f"/api/runs/{under_way}/approve")
    assert server.wait(under_way)["text"] == "You said that"

    write(ECHO.replace("template", "tempate"), inner)
    Path("flows/held.yaml").unlink()
    refused = eventually(lambda: [e for e in server.logged("flow_refused") if e["flow"] == "outer"])
    assert "inner.yaml:6" in refused[0]["error"]
    assert server.run("outer")["text"] == "Changed this"
    write(ECHO.replace("You said", "Mended"), inner)
    eventually(lambda: server.run("outer")["text"] == "Mended this")
    eventually(lambda: names(server) == ["outer"])

    Path("flows").rename("old")
    assert "cannot be read" in eventually(lambda: server.logged("unavailable"))[0]["error"]
    assert server.run("outer")["text"] == "Mended this"
    write(ECHO, "flows/new.yaml")
    eventually(lambda: names(server) == ["new"])


def test_a_flow_is_served_once_it_passes_the_deploy_check(serve, cli, write):
    hooked = ECHO.replace("{type: input}", "{type: input, webhook: 'credential:hook'}")
    write(hooked, "flows/hooked.yaml")
    write(WRITER, "flows/writer.yaml")
    Path("flows/wide.yaml").write_text(ECHO.lstrip(), "utf-16")
    alone = cli("serve", "flows", "--port", 0)
    assert alone.returncode == 2
    for cause in ("no credential 'hook'", "needs a project", "not UTF-8"):
        assert cause in alone.stderr

    server = serve(echo=ECHO)
    assert names(server) == ["echo"]
    cli("credentials", "set", "hook", stdin="A" * 32)
    eventually(lambda: names(server) == ["echo", "hooked"])

    for options, cause in {
        ("--port", urlsplit(server.url).port): "Address already in use",
        ("--port", 0, "--allow", "wirte"): "Did you mean 'write'?",
        ("--port", 0, "--project", "nowhere"): "is not a folder",
    }.items():
        done = cli("serve", "flows", *options)
        assert done.returncode == 2 and cause in done.stderr


def test_a_long_flow_whose_keys_are_sorted_is_served(serve, write):
    nodes = {"ask": {"type": "input", "description": "Notes. " * 20_000}}
    write(json.dumps({"nodes": nodes, "plait": 1}), "flows/sorted.json")
    write(json.dumps({"nodes": nodes}), "flows/graph.json")
    server = serve()
    assert names(server) == ["sorted"] and not server.logged("flow_refused")


def test_a_full_disk_fails_the_health_check_and_loses_no_run(serve, model, home):
    namespace = [needs.program("bwrap"), "--dev-bind", "/", "/", "--die-with-parent"]
    copied = f'cp -r {home}/. "$PLAIT_HOME" && exec "$@"'
    small = Path("small").resolve()
    small.mkdir()
    namespace += ["--size", "4000000", "--tmpfs", small, "--setenv", "PLAIT_HOME", small]
    server = serve(helper=HELPER, inside=[*namespace, "sh", "-c", copied, "sh"])
    [child] = psutil.Process(server.process.pid).children()
    filler = Path(f"/proc/{child.pid}/root{small}/filler")

    def fill_the_disk(request):
        with suppress(OSError):
            filler.write_bytes(bytes(4_000_000))
        model.respond = lambda request: "Whole."
        return "Lost."

    model.respond = fill_the_disk
    run = server.start("helper")
    eventually(lambda: server.logged("run_left"))
    server.get("/health", 503)
    server.post("/api/runs", 503, flow="helper", message="x")
    assert server.get(f"/api/runs/{run}")["status"] == "running"
    filler.unlink()
    assert server.wait(run)["text"] == "Whole." and server.get("/health")


def test_sigterm_lets_runs_finish_and_takes_no_more(server, model):
    go_on = threading.Event()

    async def answer(request):
        await asyncio.to_thread(go_on.wait, 20)
        return "one two three"

    model.respond = answer
    events = server.events(server.start("helper"))
    server.process.terminate()
    eventually(lambda: server.send("GET", "/health").status == 503)
    assert server.post("/api/runs", 503, flow="echo", message="x")["code"] == "draining"
    relayed = json.dumps({"model": "relay/any", "messages": [{"role": "user", "content": "x"}]})
    told = server.account("bob", 1).send("POST", "/v1/chat/completions", relayed)
    assert (told.status, told.headers["Retry-After"]) == (503, "1")
    go_on.set()
    *seen, last = events
    assert text_of(seen) == last["result"]["text"] == "one two three"
    assert server.process.wait() == 0


def test_runs_go_on_after_a_kill_or_a_drain_that_ran_out(serve, model):
    server = serve("--drain", 0, helper=HELPER)
    for ending in (signal.SIGKILL, signal.SIGTERM):
        model.requests.clear()
        model.script(call("calculator", expression="6*7"), say("Cut ", hang=True), "It is 42.")
        once = {"Idempotency-Key": ending.name}
        run = server.start("helper", headers=once)
        events = server.events(run)
        seen = until_text(events)
        server.process.send_signal(ending)
        server.process.wait()
        if ending == signal.SIGTERM:
            assert list(events) == []
        assert prune(database(), time.time()).spared == 1

        server = serve("--drain", 0)
        *seen, last = [*seen, *server.events(run, seen[-1]["id"])]
        assert text_of(seen) == last["result"]["text"] == "It is 42."
        assert [request.results for request in model.requests] == [[], ["42"], ["42"]]
        assert server.start("helper", headers=once) == run


def test_a_run_that_cannot_go_on_can_still_be_stopped(serve, model, home):
    server = serve(helper=HELPER, echo=ECHO)
    model.script(say("Cut ", hang=True))
    run = server.start("helper")
    until_text(server.events(run))
    server.process.kill()
    server.process.wait()
    (home / "models.yaml").write_text("default: gone\n")
    server = serve()
    eventually(lambda: server.logged("run_stuck"))
    assert server.get(f"/api/runs/{run}")["status"] == "running"
    assert server.post(f"/api/runs/{run}/stop")["status"] == "stopped"
