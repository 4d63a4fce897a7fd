"""Waiting on other threads and processes."""

import time


def eventually(condition, seconds=20):
    """Wait until `condition()` is true, and return it."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never became true"
        time.sleep(0.005)
    return value
