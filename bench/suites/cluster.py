"""A server with one and two workers, beside one that drives its own runs. All on this machine."""

import asyncio
import json
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import urlsplit

import aiohttp
import psutil

from bench.harness import Bench, Figures
from bench.report import Row, Table
from scripts.cluster import PLAIT, Missing, Postgres, Temporal

_CLIENTS, _RUNS, _ONE_BY_ONE, _HELD, _HELD_SECONDS = 32, 400, 40, 1_000, 10
_SCRIPTS = {
    "tool": "bench-r1-p1-c20-d0",
    "held": "bench-r0-p0-c1-d600000",
    "brief": "bench-r0-p0-c1-d1000",
}


class _Cluster:
    """With no workers, it is the embedded default."""

    def __init__(self, bench: Bench, workers: int, stack: ExitStack) -> None:
        self._stack = stack
        self._environment = stack.enter_context(bench.scratch_home())
        self._home = Path(self._environment["PLAIT_HOME"])
        self._model_port = urlsplit(bench.model_url).port
        self.parts: dict[str, list[int]] = {}
        self._write_flows(bench.model_url)
        if workers:
            temporal = stack.enter_context(closing(Temporal()))
            postgres = stack.enter_context(closing(Postgres("for-this-benchmark")))
            self._environment["PLAIT_DATABASE_URL"] = postgres.new_database()
            self._environment["PLAIT_TEMPORAL"] = temporal.address
            self.parts = {"Temporal": [temporal.process.pid], "PostgreSQL": [postgres.pid]}
        self.key = self._line_from("accounts", "add", "bench", "--max-runs", str(2 * _HELD))[1]
        server, self.url = self._line_from("serve", str(self._home / "flows"), "--port", "0")
        self.parts["server"] = [server.pid]
        self.workers = [self.add_worker() for _ in range(workers)]

    def add_worker(self) -> subprocess.Popen[str]:
        worker = self._start("worker", "--runs", str(_HELD))
        self.parts.setdefault("workers", []).append(worker.pid)
        while '"working"' not in self._log(worker.pid).read_text():
            assert worker.poll() is None, self._log(worker.pid).read_text()
            time.sleep(0.05)
        return worker

    def calls(self) -> int:
        """The connections that the first workers have open to the model."""
        links = [link for w in self.workers for link in psutil.Process(w.pid).net_connections()]
        return sum(bool(link.raddr) and link.raddr.port == self._model_port for link in links)

    def cpu_seconds(self) -> Figures:
        return {part: sum(map(_cpu_seconds, pids)) for part, pids in self.parts.items()}

    def _write_flows(self, url: str) -> None:
        (self._home / "flows").mkdir()
        for name in _SCRIPTS:
            agent = {"type": "agent", "model": name, "tools": ["calculator"]}
            flow = {"plait": 1, "nodes": {"a": {"type": "input"}, "b": agent}, "wires": ["a -> b"]}
            (self._home / "flows" / f"{name}.yaml").write_text(json.dumps(flow))
        entry = {"api": "openai-chat", "base_url": url}
        models = {name: entry | {"model_id": script} for name, script in _SCRIPTS.items()}
        (self._home / "models.yaml").write_text(json.dumps({"models": models}))

    def _line_from(self, *arguments: str) -> tuple[subprocess.Popen[str], str]:
        process = self._start(*arguments)
        assert process.stdout
        return process, process.stdout.readline().strip()

    def _start(self, *arguments: str) -> subprocess.Popen[str]:
        with self._log(0).open("w") as log:
            pipes: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": log, "text": True}
            process = subprocess.Popen([PLAIT, *arguments], env=self._environment, **pipes)
        self._log(0).rename(self._log(process.pid))
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process

    def _log(self, pid: int) -> Path:
        return self._home / f"{pid}.log"


Start = Callable[..., Awaitable[None]]
Load = Callable[[_Cluster, Start], Awaitable[Figures]]


def measure(bench: Bench) -> Iterator[Table]:
    sizes = {"no cluster": 0, "1 worker": 1, "2 workers": 2}
    try:
        found = bench.medians({k: partial(_sample, bench, n, _pace) for k, n in sizes.items()})
    except Missing as missing:
        print(f"Skipped: the cluster suite {missing}.", file=sys.stderr)
        return
    alone = found["ms a run, one by one"]
    found["added ms"] = {size: alone[size] - alone["no cluster"] for size in list(sizes)[1:]}
    yield Table(
        f"Served runs of two model calls and a tool call, from {_CLIENTS} clients",
        [Row(label, figures) for label, figures in found.items()],
        "Every part shares this machine. Temporal is its development server; PostgreSQL syncs.",
    )
    yield Table(
        f"{_HELD:,} runs in mid-call on 2 workers",
        [Row(label, {"plait": each}) for label, each in _sample(bench, 2, _hold).items()],
        "One sample.",
    )
    takeover = bench.medians({"plait": partial(_sample, bench, 1, _kill)})["seconds"]
    yield Table(
        "From kill -9 of a worker in mid-call to the waiting client's answer",
        [Row("seconds, with 1 s for the call", takeover, at_most=10)],
    )


async def _pace(cluster: _Cluster, start: Start) -> Figures:
    async def timed(count: int) -> list[float]:
        moments = [time.perf_counter()]
        for _ in range(count):
            await start("tool")
            moments.append(time.perf_counter())
        return [after - before for before, after in pairwise(moments)]

    await asyncio.gather(*(timed(2) for _ in range(_CLIENTS)))
    delay, each = median(await timed(_ONE_BY_ONE)), _RUNS // _CLIENTS
    before, began = cluster.cpu_seconds(), time.perf_counter()
    await asyncio.gather(*(timed(each) for _ in range(_CLIENTS)))
    runs, seconds = each * _CLIENTS, time.perf_counter() - began
    spent = {part: cpu - before[part] for part, cpu in cluster.cpu_seconds().items()}
    return {
        "runs a second": runs / seconds,
        **{f"CPU ms a run: {part}": cpu * 1000 / runs for part, cpu in spent.items()},
        "ms a run, one by one": delay * 1000,
    }


async def _hold(cluster: _Cluster, start: Start) -> Figures:
    def mebibytes() -> float:
        return sum(psutil.Process(each.pid).memory_info().rss for each in cluster.workers) / 2**20

    await asyncio.gather(*(start("tool") for _ in range(_CLIENTS)))
    idle = mebibytes()
    for _ in range(_HELD):
        await start("held", wait=False)
    async with asyncio.timeout(120):
        while cluster.calls() < _HELD:
            await asyncio.sleep(0.5)
    before = cluster.cpu_seconds()
    await asyncio.sleep(_HELD_SECONDS)
    cores = {p: (cpu - before[p]) / _HELD_SECONDS for p, cpu in cluster.cpu_seconds().items()}
    return {
        **{f"cores: {part}": share for part, share in cores.items()},
        "MiB of an idle worker": idle / 2,
        "KiB a run": (mebibytes() - idle) * 1024 / _HELD,
    }


async def _kill(cluster: _Cluster, start: Start) -> Figures:
    first = cluster.workers[0]
    waiting = asyncio.ensure_future(start("brief"))
    while not cluster.calls():
        await asyncio.sleep(0.01)
    first.kill()
    began = time.perf_counter()
    await asyncio.to_thread(cluster.add_worker)
    await waiting
    return {"seconds": time.perf_counter() - began}


def _sample(bench: Bench, workers: int, load: Load) -> Figures:
    async def drive(cluster: _Cluster) -> Figures:
        signed = {"Authorization": f"Bearer {cluster.key}"}
        async with aiohttp.ClientSession(cluster.url, headers=signed) as session:

            async def start(flow: str, wait: bool = True) -> None:
                asked = {"flow": flow, "message": "Go", "wait": wait}
                view = await (await session.post("/api/runs", json=asked)).json()
                assert view.get("status") == ("done" if wait else "running"), view

            return await load(cluster, start)

    with ExitStack() as stack:
        return asyncio.run(drive(_Cluster(bench, workers, stack)))


def _cpu_seconds(pid: int) -> float:
    process = psutil.Process(pid)
    return sum(sum(each.cpu_times()[:4]) for each in (process, *process.children()))
