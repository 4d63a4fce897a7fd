"""Times the project tools, and prints the figures."""

import asyncio
import json
import sys
import time
from pathlib import Path
from statistics import median

import plait
from bench.drivers.plait_home import add_model
from plait.support.home import home
from plait.tools.project.paths import Project
from plait.tools.project.sandbox import find_sandbox
from plait.tools.project.search import Search

_COMMANDS = 20


def search(project: str, pattern: str) -> dict[str, float]:
    root = Path(project).resolve()
    began = time.perf_counter()
    found = Search(Project(root, home()), pattern).run(root)
    assert "needle" in found, found
    return {"seconds": time.perf_counter() - began}


def commands(project: str) -> dict[str, float]:
    host = asyncio.run(_milliseconds(_step(sandbox=False), project, _COMMANDS))
    sandbox = asyncio.run(_milliseconds(_step(sandbox=True), project, _COMMANDS))
    return {"first as a step": sandbox[0], "host": median(host), "sandbox": median(sandbox)}


def after_model(project: str) -> dict[str, float]:
    """A process's first command, once an agent that has the tool has waited for its model."""
    flow = plait.Flow().add("ask", "input").add("say", "template", text="true").add("t", "terminal")
    flow.add("a", "agent", model=add_model("bench-r0-p1-c1-d500"), tools=["terminal"])
    flow.wire("ask", "a").wire("a", "say").wire("say", "t")
    return {"first after a model": asyncio.run(_milliseconds(flow, project, 1))[0]}


def _step(*, sandbox: bool) -> plait.Flow:
    assert find_sandbox(), "This needs a working bubblewrap."
    return plait.Flow().add("ask", "input").add("t", "terminal", sandbox=sandbox).wire("ask", "t")


async def _milliseconds(flow: plait.Flow, project: str, runs: int) -> list[float]:
    times = []
    for _ in range(runs):
        events = [each async for each in flow.stream("true", project=project, allow="execute,host")]
        [end] = [event for event in events if event.type == "tool_end"]
        assert end.error is None, end.error
        times.append(end.seconds * 1000)
    return times


if __name__ == "__main__":
    workloads = {"search": search, "commands": commands, "after_model": after_model}
    print(json.dumps(workloads[sys.argv[1]](*sys.argv[2:])))
