"""What a runtime adds to an agent's run, on a model that answers at once."""

import time
from collections.abc import Iterator
from functools import partial

from bench.harness import Bench, Figures, python_with, run_driver
from bench.report import Table, versus
from bench.runtimes import FLOORS, PEERS, PLAIT

_ROWS = {
    "typical_cpu_ms": ("Typical run, CPU ms", 5),
    "chunk_cpu_us": ("Each streamed chunk, CPU µs", 8),
    "long_cpu_ms": ("100 tool rounds, CPU ms", 8),
    "concurrent_cpu_s": ("200 runs at once, CPU s", 5),
    "concurrent_wall_s": ("200 runs at once, wall s", None),
    "concurrent_rss_mib": ("200 runs at once, peak MiB", 1),
    "cold_wall_s": ("Cold start to an answer, s", 2),
    "trickle_cpu_us": ("Each chunk that arrives alone, CPU µs", None),
    "large_cpu_ms": ("10 rounds with 100 KB results, CPU ms", None),
    "tools_cpu_ms": ("Typical run with 100 tools, CPU ms", None),
}


def measure(bench: Bench) -> Iterator[Table]:
    others = {name: each for name, each in (PEERS | FLOORS).items() if name in bench.peers}
    samplers = {
        name: partial(_sample, bench, python_with(runtime.requirements), runtime.driver)
        for name, runtime in ({"plait": PLAIT} | others).items()
    }
    medians = bench.medians(samplers)
    yield Table(
        "Agent runs",
        [versus(label, medians[key], list(PEERS), times) for key, (label, times) in _ROWS.items()],
        "A typical run is 10 tool rounds and 200 chunks. Plait and langgraph-sqlite record each "
        "step on disk. Bare loops do not count as peers.",
    )


def _sample(bench: Bench, python: str, driver: str) -> Figures:
    with bench.scratch_home() as environment:
        figures = run_driver(python, driver, environment)
        start = time.perf_counter()  # After the full run, so that bytecode is cached.
        run_driver(python, driver, environment, "cold")
        return figures | {"cold_wall_s": time.perf_counter() - start}
