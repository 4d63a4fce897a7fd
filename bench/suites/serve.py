"""One `plait serve` process under load, with authentication, the journal and the log on."""

import asyncio
import json
import resource
import time
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import quantiles
from typing import Any

import aiohttp
import psutil

from bench.harness import Bench, Figures, served
from bench.paced_model import WORD
from bench.report import Row, Table

_CLIENTS, _REQUESTS, _STREAMS, _WORDS, _LONG_HAUL = 16, 4_000, 1_000, 100, 20_000
_FLOWS = {
    "echo": "{type: template, text: 'You said {{input}}'}",
    "quick": "{type: agent, model: quick, tools: [calculator]}",
    "slow": "{type: agent, model: slow}",
}
# The slow model waits long enough for every run to have started before any ends.
_MODELS = {"quick": "bench-r1-p1-c5-d0", "slow": f"bench-r0-p0-c{_WORDS}-d10000-slow"}


@dataclass
class _Load:
    process: psutil.Process
    session: aiohttp.ClientSession

    @property
    def mebibytes(self) -> float:
        return self.process.memory_info().rss / 2**20

    async def start(self, flow: str, wait: bool) -> Any:
        order = {"flow": flow, "message": "Hello", "wait": wait}
        async with self.session.post("/api/runs", json=order) as response:
            return await response.json()

    async def follow(self, run: str) -> str:
        """The text that was streamed, if the run ended `done` with that as its answer."""
        async with self.session.get(f"/api/runs/{run}/events") as response:
            lines = [line async for line in response.content if line.startswith(b"data:")]
        *events, last = (json.loads(line[5:]) for line in lines)
        text, result = "".join(event.get("text", "") for event in events), last.get("result", {})
        return text if (result.get("status"), result.get("text")) == ("done", text) else ""


def measure(bench: Bench) -> Iterator[Table]:
    def medians(load: Callable[[_Load], Coroutine[Any, Any, Figures]]) -> Figures:
        found = bench.medians({"plait": lambda: _sample(bench, load)})
        return {name: each["plait"] for name, each in found.items()}

    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 10_000), most))
    yield Table(
        f"Serving a flow of one template to {_CLIENTS} clients",
        [Row("start and wait", medians(_throughput), at_least=500)],
        "The clients share the machine with the server.",
    )
    streams = medians(_streams)
    yield Table(
        f"{_STREAMS:,} runs, each streamed {_WORDS} words to its own reader",
        [
            Row("runs at once", {"plait": streams["at once"]}, at_least=_STREAMS),
            Row("lost or garbled", {"plait": streams["lost"]}, at_most=0),
            Row("peak MiB", {"plait": streams["peak"]}, at_most=300),
        ],
    )
    haul = _sample(bench, _long_haul)
    rows = []
    for name, slack in (("MiB", 10), ("open files", _CLIENTS)):
        early, late = haul[f"{name} early"], haul[f"{name} late"]
        figures = {"after a tenth": early, "after all": late, "growth": late - early}
        rows.append(Row(name, figures, at_most=slack))
    yield Table(f"{_LONG_HAUL:,} streamed runs of an agent with a tool", rows, "One sample.")


async def _throughput(load: _Load) -> Figures:
    waits = []

    async def one() -> None:
        began = time.perf_counter()
        assert (await load.start("echo", wait=True))["text"] == "You said Hello"
        waits.append(time.perf_counter() - began)

    await _repeat(one, 200)
    waits.clear()
    began, cpu = time.perf_counter(), sum(load.process.cpu_times()[:2])
    await _repeat(one, _REQUESTS)
    seconds, cuts = time.perf_counter() - began, quantiles(waits, n=100)
    return {
        "server CPU ms a request": (sum(load.process.cpu_times()[:2]) - cpu) * 1000 / _REQUESTS,
        "median ms": cuts[49] * 1000,
        "99th centile ms": cuts[98] * 1000,
        "requests a second": _REQUESTS / seconds,
    }


async def _streams(load: _Load) -> Figures:
    under_way = at_once = 0

    async def one() -> bool:
        nonlocal under_way, at_once
        run = (await load.start("slow", wait=False))["run"]
        at_once = max(at_once, under_way := under_way + 1)
        text = await load.follow(run)
        under_way -= 1
        return text == WORD * _WORDS

    peak, outcomes = 0.0, asyncio.gather(*(one() for _ in range(_STREAMS)), return_exceptions=True)
    while not outcomes.done():
        peak = max(peak, load.mebibytes)
        await asyncio.sleep(0.05)
    return {"at once": at_once, "lost": _STREAMS - outcomes.result().count(True), "peak": peak}


async def _long_haul(load: _Load) -> Figures:
    async def one() -> None:
        assert await load.follow((await load.start("quick", wait=False))["run"]) == WORD * 5

    figures: Figures = {}
    for when, count in (("early", _LONG_HAUL // 10), ("late", _LONG_HAUL * 9 // 10)):
        await _repeat(one, count)
        figures |= {f"MiB {when}": load.mebibytes, f"open files {when}": load.process.num_fds()}
    return figures


async def _repeat(one: Callable[[], Coroutine[Any, Any, None]], count: int) -> None:
    tickets = iter(range(count))

    async def client() -> None:
        for _ in tickets:
            await one()

    await asyncio.gather(*(client() for _ in range(_CLIENTS)))


def _sample(bench: Bench, load: Callable[[_Load], Coroutine[Any, Any, Figures]]) -> Figures:
    async def drive(process: psutil.Process, url: str, key: str) -> Figures:
        headers, unlimited = {"Authorization": f"Bearer {key}"}, aiohttp.TCPConnector(limit=0)
        async with aiohttp.ClientSession(url, headers=headers, connector=unlimited) as session:
            return await load(_Load(process, session))

    with _server(bench) as server:
        return asyncio.run(drive(*server))


@contextmanager
def _server(bench: Bench) -> Iterator[tuple[psutil.Process, str, str]]:
    with bench.scratch_home() as environment:
        home = Path(environment["PLAIT_HOME"])
        models = {
            name: {"api": "openai-chat", "base_url": bench.model_url, "model_id": script}
            for name, script in _MODELS.items()
        }
        (home / "models.yaml").write_text(json.dumps({"models": models}))
        (flows := home / "flows").mkdir()
        for name, node in _FLOWS.items():
            text = f"plait: 1\nnodes: {{ask: {{type: input}}, work: {node}}}\nwires: [ask -> work]"
            (flows / f"{name}.yaml").write_text(text)
        with served(flows, environment) as (pid, url, key):
            yield psutil.Process(pid), url, key
