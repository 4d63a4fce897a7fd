"""Kept tests, a full store, and how the journal grows."""

from collections.abc import Iterator
from functools import partial

from bench.harness import Bench, Figures
from bench.report import Row, Table


def measure(bench: Bench) -> Iterator[Table]:
    def sample(workload: str, *sizes: int) -> dict[str, Figures]:
        drive = partial(bench.drive, "plait_store", workload)
        return bench.medians({f"{size:,}": partial(drive, str(size)) for size in sizes})

    yield Table(
        "Kept tests, wall s",
        [Row("plait test", sample("kept_tests", 100)["test"], at_most=2)],
        "With the command's start. Each test has its own flow, 4 model calls and 3 tool calls.",
    )
    stored = sample("stored_runs", 100_000)
    yield Table(
        "Stored runs, wall s",
        [
            Row(f"plait {command}", seconds, at_most=None if "prune" in command else 0.5)
            for command, seconds in stored.items()
        ],
        "With the command's start. The runs are copies of one real run, with its journal.",
    )
    sizes = sample("journal", 30, 300)["kB"]
    yield Table(
        "Ten times the tool rounds",
        [Row("Journal, kB", sizes | {"growth": sizes["300"] / sizes["30"]}, at_most=10.5)],
    )
