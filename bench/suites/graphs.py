"""What scheduling costs, beside LangGraph, and how it grows with the size of a graph."""

from collections.abc import Iterator
from functools import partial

from bench.harness import Bench, python_with
from bench.report import Row, Table, versus

_SHAPES = {"chain": "Chain", "fan_out": "Fan-out", "map_items": "Map"}
_SMALL, _LARGE = "1,000", "10,000"
_MOST_GROWTH = 13  # Ten times, with room for noise and for the processor's caches.


def measure(bench: Bench) -> Iterator[Table]:
    yield from _beside_langgraph(bench)
    yield _growth(bench)


def _beside_langgraph(bench: Bench) -> Iterator[Table]:
    samplers = {"plait": partial(bench.drive, "plait_graphs")}
    if "langgraph" in bench.peers:
        python = python_with("langgraph")
        samplers["langgraph"] = partial(bench.drive, "langgraph_graphs", python=python)
    medians = bench.medians(samplers)
    rows = [
        versus(f"{_SHAPES[shape]}, {label}", medians[f"{shape}_{key}"], ["langgraph"], at_least=5)
        for shape in ("chain", "fan_out")
        for key, label in (("run_cpu_ms", "run"), ("total_cpu_ms", "build and run"))
    ]
    note = "Plait's run includes its checks and its journal. LangGraph has no checkpointer."
    yield Table("1,000 nodes, CPU ms", rows, note)
    plait_last = dict(reversed(medians["skewed_wall_s"].items()))
    yield Table(
        "Skewed branches, wall s",
        [Row("One 1.0 s node beside ten of 0.1 s", plait_last, at_most=1.05)],
        "Plait's nodes are agents that call a model over HTTP. LangGraph's only sleep.",
    )


def _growth(bench: Bench) -> Table:
    sizes = (_SMALL, _LARGE)
    medians = bench.medians(
        {size: partial(bench.drive, "plait_graphs", size.replace(",", "")) for size in sizes}
    )
    rows = []
    for shape, name in _SHAPES.items():
        for key, label in (("total_cpu_ms", "CPU ms"), ("peak_mib", "peak MiB")):
            figures = medians[f"{shape}_{key}"]
            growth = {"growth": figures[_LARGE] / figures[_SMALL]}
            rows.append(Row(f"{name}, {label}", figures | growth, at_most=_MOST_GROWTH))
    return Table(
        "Ten times the nodes or items", rows, "Memory is what Python allocates for the run."
    )
