"""Plait's cost for graphs, with every run journalled. With a size, how that cost grows."""

import asyncio
import json
import sys
import time
import tracemalloc
from collections.abc import Callable

import plait
from bench.drivers.plait_home import add_model
from bench.drivers.workloads import Figures, model_name

Build = Callable[[int], plait.Flow]
NODES = 1000
WORD = "word"


def start(message: str = WORD) -> plait.Flow:
    flow = plait.Flow("Benchmark")
    flow.add("start", "input", message=message)
    return flow


def chain(size: int) -> plait.Flow:
    flow = start()
    for index in range(size):
        flow.add(f"n{index}", "template")
        flow.wire(f"n{index - 1}" if index else "start", f"n{index}")
    return flow


def fan_out(size: int) -> plait.Flow:
    flow = start()
    for index in range(size):
        flow.add(f"n{index}", "template")
        flow.wire("start", f"n{index}")
    return flow


def map_items(size: int) -> plait.Flow:
    flow = start(f"{WORD}\n" * size)
    flow.add("item", "template")
    flow.add("each", "map", nodes=["item"])
    flow.wire("start", "each")
    return flow


def skewed(size: int) -> plait.Flow:
    """One 1 s agent beside a chain of 0.1 s agents, then a join."""
    slow, quick = (add_model(model_name(0, 1, delay_ms=delay)) for delay in (1000, 100))
    flow = start()
    flow.add("slow", "agent", model=slow)
    flow.add("join", "template")
    flow.wire("start", "slow")
    flow.wire("slow", "join")
    for index in range(size):
        flow.add(f"n{index}", "agent", model=quick)
        flow.wire(f"n{index - 1}" if index else "start", f"n{index}")
    flow.wire(f"n{size - 1}", "join")
    return flow


async def measure(build: Build, size: int) -> Figures:
    """Plait checks a flow as part of running it, so only `add` and `wire` count as building."""
    started = time.process_time()
    flow = build(size)
    built, wall = time.process_time(), time.perf_counter()
    result = await flow.arun()
    figures = {
        f"{build.__name__}_total_cpu_ms": (time.process_time() - started) * 1e3,
        f"{build.__name__}_run_cpu_ms": (time.process_time() - built) * 1e3,
        f"{build.__name__}_wall_s": time.perf_counter() - wall,
    }
    words = {"chain": 1, "skewed": 2}.get(build.__name__, size)
    assert (result.status, result.text.count(WORD)) == ("done", words), result.error
    assert build is map_items or len(result.nodes) >= size
    return figures


async def peak_memory(build: Build, size: int) -> Figures:
    tracemalloc.start()
    await measure(build, size)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return {f"{build.__name__}_peak_mib": peak / 2**20}


async def beside_langgraph() -> Figures:
    await measure(skewed, 1)  # Warm-up.
    return await measure(skewed, 10) | await measure(chain, NODES) | await measure(fan_out, NODES)


async def at_size(size: int) -> Figures:
    figures: Figures = {}
    for build in (chain, fan_out, map_items):
        await measure(build, 10)  # Warm-up.
        figures |= await measure(build, size) | await peak_memory(build, size)
    return figures


if __name__ == "__main__":
    work = at_size(int(sys.argv[1])) if sys.argv[1:] else beside_langgraph()
    print(json.dumps(asyncio.run(work)))
