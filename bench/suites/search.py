"""What a `knowledge` search costs in a large folder that is already indexed."""

from collections.abc import Iterator
from functools import partial

from bench.harness import Bench
from bench.report import Row, Table

_SMALL, _LARGE = "5,000", "50,000"
_TARGETS = {"Median search": 50, "95th percentile": 50}
_NOTE = (
    "A whole run of input -> knowledge: the check for changed files, embedding the query with the "
    "real model, ranking and the journal. Each file has 50 passages of 120 made-up words, drawn "
    "by Zipf's law from 30,000; a query is 2 to 8 words of one passage. The files are indexed as "
    "usual, but the passages' vectors are random, which costs a search the same."
)


def measure(bench: Bench) -> Iterator[Table]:
    sizes = (_SMALL, _LARGE)
    medians = bench.medians(
        {size: partial(bench.drive, "plait_search", size.replace(",", "")) for size in sizes}
    )
    rows = [Row(label, figures, at_most=_TARGETS.get(label)) for label, figures in medians.items()]
    yield Table("Knowledge search by number of passages, wall ms", rows, _NOTE)
