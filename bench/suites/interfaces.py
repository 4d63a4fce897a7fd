"""The same flows through each interface, at a usual size and at ten times that."""

import json
import os
import pty
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

from playwright.sync_api import Browser, sync_playwright

from bench.harness import PLAIT, Bench, Figures, run_driver, served
from bench.report import Row, Table
from plait.server.studio.app import is_built
from tests.studio.driver import QUIET, Server, Studio

Json = dict[str, Any]
Timer = Callable[[Path, dict[str, str]], float]

_TIME_A_RUN = """button => new Promise((ended, failed) => {
    const began = performance.now();
    button.click();
    requestAnimationFrame(function look() {
        const status = document.querySelector(".strip .chip[data-status]")?.dataset.status;
        if (!status || status === "running") requestAnimationFrame(look);
        else if (status === "done") ended((performance.now() - began) / 1000);
        else failed(status);
    });
})"""


def _agent(rounds: int = 0, chunks: int = 20, **settings: Any) -> Json:
    model = f"bench-r{rounds}-p1-c{chunks}-d0"
    return {"type": "agent", "model": model, "max_steps": 1000, "tools": ["calculator"], **settings}


def _with_tools(count: int) -> Json:
    tools = {f"tool{n}": {"type": "calculator"} for n in range(count)}
    return {"work": _agent(rounds=10, tools=list(tools)), **tools}


def _pipeline(count: int) -> Json:
    agents = {f"agent{n}": _agent() for n in range(count)}
    return {"work": {"type": "pipeline", "nodes": list(agents)}, **agents}


def _map(count: int) -> Json:
    lines = "\n".join(map(str, range(count)))
    return {"ask": _input(lines), "work": {"type": "map", "nodes": ["each"]}, "each": _agent(1)}


def _input(message: str) -> Json:
    return {"type": "input", "message": message}


_WORKLOADS: dict[str, tuple[int, Callable[[int], Json]]] = {
    "tool rounds": (20, lambda size: {"work": _agent(rounds=size)}),
    "streamed words": (2_000, lambda size: {"work": _agent(chunks=size)}),
    "words in the message": (
        20_000,
        lambda size: {"ask": _input("word " * size), "work": _agent()},
    ),
    "tools": (10, _with_tools),
    "agents in a pipeline": (10, _pipeline),
    "items in a map": (100, _map),
}


def measure(bench: Bench) -> Iterator[Table]:
    timers: dict[str, Timer] = {"Python": _python, "terminal": _terminal, "HTTP": _http}
    with sync_playwright() as playwright:
        if (chromium := shutil.which("chromium")) and is_built():
            browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
            timers["canvas"] = partial(_canvas, browser)
        medians = bench.medians({name: partial(_sample, bench, t) for name, t in timers.items()})
    yield Table(
        "One run through each interface, wall s",
        [Row(label, figures) for label, figures in medians.items()],
        "The model's own time is included, and for the terminal the start of the process.",
    )


def _sample(bench: Bench, timer: Timer) -> Figures:
    figures = {}
    for name, (usual, build) in _WORKLOADS.items():
        for size in (usual, usual * 10):
            with bench.scratch_home() as environment:
                flow = _write(build(size), Path(environment["PLAIT_HOME"]), bench.model_url)
                figures[f"{size:,} {name}"] = timer(flow, environment)
    return figures


def _write(nodes: Json, home: Path, model_url: str) -> Path:
    names = {node["model"] for node in nodes.values() if "model" in node}
    models = {name: {"base_url": model_url, "model_id": name} for name in names}
    (home / "models.yaml").write_text(json.dumps({"models": models}))
    windows = {"text": {"type": "text_output"}, "log": {"type": "events"}}
    nodes = {"ask": _input("Go."), **nodes, **windows}
    wires = ["ask -> work -> text", "work -> log"]
    (path := home / "flows" / "flow.yaml").parent.mkdir()
    path.write_text(json.dumps({"plait": 1, "nodes": nodes, "wires": wires}))
    return path


def _python(flow: Path, environment: dict[str, str]) -> float:
    return run_driver(sys.executable, "plait_file", environment, str(flow))["seconds"]


def _terminal(flow: Path, environment: dict[str, str]) -> float:
    """On a pseudo-terminal, so that the live progress is drawn."""
    screen, terminal = pty.openpty()
    began = time.perf_counter()
    streams = {"stdin": subprocess.DEVNULL, "stdout": terminal, "stderr": terminal}
    with subprocess.Popen(
        [PLAIT, "run", flow], env=environment | {"TERM": "xterm"}, **streams
    ) as run:
        os.close(terminal)
        with os.fdopen(screen, "rb") as output, suppress(OSError):  # Linux ends it with an error.
            output.read()
    assert run.returncode == 0
    return time.perf_counter() - began


def _http(flow: Path, environment: dict[str, str]) -> float:
    direct = build_opener(ProxyHandler({}))
    with served(flow.parent, environment) as (_, url, key):

        def ask(path: str, body: bytes | None = None) -> bytes:
            headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
            with direct.open(Request(url.rstrip("/") + path, body, headers)) as response:
                return response.read()

        for _ in range(2):  # The second run is the one timed.
            began = time.perf_counter()
            run = json.loads(ask("/api/runs", b'{"flow": "flow"}'))["run"]
            assert b'"status":"done"' in ask(f"/api/runs/{run}/events")
        return time.perf_counter() - began


def _canvas(browser: Browser, flow: Path, environment: dict[str, str]) -> float:
    """From the first click on Run until the page says that it is done."""
    with (
        closing(Server(flow.parent, environment=environment)) as server,
        browser.new_context(viewport={"width": 1440, "height": 900}) as context,
    ):
        tab = Studio(context.new_page())
        tab.page.goto(server.address)
        tab.nodes.first.wait_for()
        return tab.button("Run").evaluate(_TIME_A_RUN)
