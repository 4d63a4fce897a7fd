"""How soon the studio can be used, what it holds when idle, and how smoothly it draws."""

import json
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from functools import partial, reduce
from itertools import pairwise
from operator import or_
from pathlib import Path
from statistics import mean, quantiles
from typing import NamedTuple

import psutil
from playwright.sync_api import Browser, sync_playwright

from bench.harness import ROOT, Bench, Figures
from bench.report import Row, Table
from plait.server.studio.app import is_built
from tests.kit.scripted import ScriptedModel, say
from tests.studio.driver import QUIET, Server, Studio

_IDLE_SECONDS = 2
_MOVES = 180
_PARAGRAPH = "word " * 60 + "\n\n"
_WINDOW = {"width": 1440, "height": 900}
_FRAME_MS = 17.5  # 60 frames a second, and a little for the clock's grain.
_ROWS = {
    "start": ("From the command to a drawn flow, s", 1.5),
    "memory": ("The server when idle, MiB", 120),
    "open": ("From the command to 300 drawn nodes, s", None),
    "open_large": ("From the command to a flow of 3,000 nodes, s", None),
    "edit_large": ("Saving one setting among 3,000 nodes, s", None),
    "nodes_mean": ("Dragging among 300 nodes, mean frame, ms", _FRAME_MS),
    "nodes_p95": ("Dragging among 300 nodes, 95th percentile, ms", None),
    "nodes_cpu": ("Dragging among 300 nodes, main thread's CPU a frame, ms", None),
    "agents_mean": ("Dragging as 20 agents stream, mean frame, ms", _FRAME_MS),
    "agents_p95": ("Dragging as 20 agents stream, 95th percentile, ms", None),
    "agents_cpu": ("Dragging as 20 agents stream, main thread's CPU a frame, ms", None),
}
_FIRST_WIRE = """() => new Promise(function look(found) {
    requestAnimationFrame(() => document.querySelector(".link") ? found() : look(found));
})"""
_TIME_A_SWITCH = """control => new Promise(saved => {
    const began = performance.now();
    const done = () => saved((performance.now() - began) / 1000);
    new MutationObserver(done).observe(control, { attributeFilter: ["aria-checked"] });
    control.click();
})"""
_RECORD_FRAMES = """() => {
    window.frameTimes = [];
    const tick = (now) => { frameTimes.push(now); requestAnimationFrame(tick); };
    requestAnimationFrame(tick);
}"""


class Session(NamedTuple):
    tab: Studio
    server: Server
    seconds: float
    """From the command until the flow was drawn."""


Opener = Callable[[str], AbstractContextManager[Session]]


def measure(bench: Bench) -> Iterator[Table]:
    chromium = shutil.which("chromium")
    if not chromium or not is_built():
        yield Table("Studio", note="Skipped: it needs the program chromium and a built front end.")
        return
    with sync_playwright() as playwright, closing(ScriptedModel()) as model:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        model.respond = lambda request: say(_PARAGRAPH * 100, pace=0.02)
        open_studio = partial(_studio, bench, browser, model.url)
        parts = (_start, _nodes, _large, _agents)
        medians = bench.medians(
            {"plait": lambda: reduce(or_, (part(open_studio) for part in parts))}
        )
    yield Table(
        "Studio",
        [Row(label, medians[key], at_most=most) for key, (label, most) in _ROWS.items()],
        "In headless Chromium, already running, with a cold cache and the view zoomed out. "
        "Each agent writes 50 words a second to a Text window.",
    )


@contextmanager
def _studio(bench: Bench, browser: Browser, model_url: str, flow: str) -> Iterator[Session]:
    with bench.scratch_home() as environment, browser.new_context(viewport=_WINDOW) as context:
        home = Path(environment["PLAIT_HOME"])
        (home / "models.yaml").write_text(f"models: {{m: {{base_url: {model_url}, model_id: m}}}}")
        (home / "flows").mkdir()
        (home / "flows" / "flow.yaml").write_text(flow)
        tab = Studio(context.new_page())
        began = time.perf_counter()
        with closing(Server(home / "flows", environment=environment)) as server:
            tab.page.goto(server.address, wait_until="commit")
            tab.page.evaluate(_FIRST_WIRE)
            yield Session(tab, server, time.perf_counter() - began)


def _start(open_studio: Opener) -> Figures:
    with open_studio((ROOT / "examples" / "writer-critic.yaml").read_text()) as session:
        time.sleep(_IDLE_SECONDS)
        resident = psutil.Process(session.server.process.pid).memory_info().rss
        return {"start": session.seconds, "memory": resident / 2**20}


def _chains(count: int) -> str:
    """Of fifteen agents each, with no saved layout."""
    chains = [[f"a{row}_{column}" for column in range(15)] for row in range(count)]
    agent = {"type": "agent", "prompt": "Pass it on.", "tools": ["calculator"]}
    nodes = {node: agent for chain in chains for node in chain}
    return _flow(nodes, [" -> ".join(["ask", *each]) for each in chains])


def _nodes(open_studio: Opener) -> Figures:
    with open_studio(_chains(20)) as session:
        return {"open": session.seconds} | _drag(session.tab, "a10_7", "nodes")


def _large(open_studio: Opener) -> Figures:
    with open_studio(_chains(200)) as session:
        session.tab.select("a100_7")
        switch = session.tab.field("Can stop feedback").element_handle()
        time.sleep(_IDLE_SECONDS)
        return {"open_large": session.seconds, "edit_large": switch.evaluate(_TIME_A_SWITCH)}


def _agents(open_studio: Opener) -> Figures:
    nodes, wires, layout = {}, [], {"ask": [-300, 400]}
    for n in range(20):
        x, y = n % 4 * 600, n // 4 * 220
        nodes |= {f"a{n}": {"type": "agent"}, f"t{n}": {"type": "text_output"}}
        layout |= {f"a{n}": [x, y], f"t{n}": [x + 260, y]}
        wires.append(f"ask -> a{n} -> t{n}")
    with open_studio(_flow(nodes, wires, layout=layout)) as session:
        session.tab.run()
        session.tab.page.locator(".output").nth(19).wait_for()
        figures = _drag(session.tab, "a9", "agents")
        if session.tab.page.locator(".pill", has_text="chars").count() != 20:
            raise RuntimeError("The agents stopped streaming before the drag ended.")
        return figures


def _flow(nodes: dict[str, object], wires: list[str], **more: object) -> str:
    start = {"ask": {"type": "input", "message": "Go."}}
    return json.dumps({"plait": 1, "nodes": start | nodes, "wires": wires, **more})


def _drag(tab: Studio, node_id: str, name: str) -> Figures:
    """The time between frames, as a node is moved to and fro at one step a frame."""
    mouse, (x, y) = tab.page.mouse, tab.point(tab.heading(node_id))
    mouse.move(x, y)
    mouse.down()
    mouse.move(x + 10, y + 10, steps=5)
    tab.page.locator(".react-flow__node.dragging").wait_for()
    inspector = tab.page.context.new_cdp_session(tab.page)
    inspector.send("Performance.enable", {"timeDomain": "threadTicks"})
    tab.page.evaluate(_RECORD_FRAMES)
    for point in [(x + 240, y + 120), (x - 200, y - 120), (x, y)]:
        mouse.move(*point, steps=_MOVES // 3)
    frames = [after - before for before, after in pairwise(tab.page.evaluate("frameTimes"))]
    metrics = {m["name"]: m["value"] for m in inspector.send("Performance.getMetrics")["metrics"]}
    mouse.up()
    return {
        f"{name}_mean": mean(frames),
        f"{name}_p95": quantiles(frames, n=20)[-1],
        f"{name}_cpu": metrics["TaskDuration"] * 1000 / len(frames),
    }
