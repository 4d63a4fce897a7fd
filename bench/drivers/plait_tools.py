"""Times the project tools, and prints the figures."""

import asyncio
import json
import sys
import time
from pathlib import Path
from statistics import median

import plait
from plait.support.home import home
from plait.tools.project.paths import Project
from plait.tools.project.search import Search

_COMMANDS = 20


def search(project: str, pattern: str) -> dict[str, float]:
    root = Path(project).resolve()
    began = time.perf_counter()
    found = Search(Project(root, home()), pattern).run(root)
    assert "needle" in found, found
    return {"seconds": time.perf_counter() - began}


def commands(project: str) -> dict[str, float]:
    host, sandbox = (asyncio.run(_milliseconds(project, sandbox)) for sandbox in (False, True))
    return {"first in sandbox": sandbox[0], "host": median(host), "sandbox": median(sandbox)}


async def _milliseconds(project: str, sandbox: bool) -> list[float]:
    flow = plait.Flow().add("ask", "input").add("t", "terminal", sandbox=sandbox).wire("ask", "t")
    allow, times = "execute" if sandbox else "host", []
    for _ in range(_COMMANDS):
        events = [event async for event in flow.stream("true", project=project, allow=allow)]
        [end] = [event for event in events if event.type == "tool_end"]
        assert end.error is None, end.error
        times.append(end.seconds * 1000)
    return times


if __name__ == "__main__":
    print(json.dumps({"search": search, "commands": commands}[sys.argv[1]](*sys.argv[2:])))
