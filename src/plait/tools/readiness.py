"""Turns what a tool could not find on this machine into problems of its node."""

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import structs

from plait.flow.check import Check
from plait.support.errors import Refused


@contextmanager
def reporting(check: Check, *at: str) -> Iterator[None]:
    """`at` is the setting that leads to what is missing."""
    try:
        yield
    except Refused as refusal:
        for problem in refusal.problems:
            check.error(str(structs.replace(problem, remedy="")), problem.remedy, *at)
