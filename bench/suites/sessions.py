"""Whether a turn costs more as its session grows."""

from collections.abc import Iterator
from functools import partial

from bench.harness import Bench
from bench.report import Row, Table

_SHORT, _LONG = "100", "10,000"


def measure(bench: Bench) -> Iterator[Table]:
    samplers = {
        turns: partial(bench.drive, "plait_sessions", turns.replace(",", ""))
        for turns in (_SHORT, _LONG)
    }
    rows = [
        Row(label, figures | {"growth": figures[_LONG] / figures[_SHORT]}, at_most=1.2)
        for label, figures in bench.medians(samplers).items()
    ]
    note = "The agent sees its last 100 turns. Each turn is journalled and added to the session."
    yield Table("One turn, by the turns already in the session", rows, note)
