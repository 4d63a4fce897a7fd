"""What each protocol's decoder costs for a streamed chunk."""

from collections.abc import Iterator

from bench import decoders
from bench.harness import Bench
from bench.report import Row, Table


def measure(bench: Bench) -> Iterator[Table]:
    costs = decoders.measure()
    rows = [
        Row(api, {"CPU µs": cost, "÷ openai-chat": cost / costs["openai-chat"]}, at_most=2)
        for api, cost in costs.items()
    ]
    yield Table("Decoding one chunk", rows)
