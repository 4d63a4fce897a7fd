"""Runs a nested flow, and dies by SIGKILL just before or after a chosen commit to the store."""

import os
import signal
import sys
from pathlib import Path

import plait
from plait.store.database import database


def pay(account: str) -> str:
    with Path("payments").open("a") as payments:
        payments.write(f"{account}\n")
    return "Paid."


def build():
    flow = plait.Flow().add("ask", "input", message="a\nb").wire("ask", "each")
    flow.add("each", "map", nodes=["lead"]).add("lead", "agent", prompt="lead", tools=["clerk"])
    return flow.add("clerk", "agent", prompt="clerk", tools=[pay])


def die_at(moment):
    kind = type(database())
    commit, moments = kind.commit, iter(range(1, 10_000))

    def commit_or_die(*args, **kwargs):
        if next(moments) == moment:
            os.kill(os.getpid(), signal.SIGKILL)
        commit(*args, **kwargs)
        if next(moments) == moment:
            os.kill(os.getpid(), signal.SIGKILL)

    kind.commit = commit_or_die


if __name__ == "__main__":
    import aiohttp  # noqa: F401  Imported once, for all the children.

    flow = build()
    for line in sys.stdin:
        if child := os.fork():
            print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
        else:
            die_at(int(line))
            os._exit(flow.run().status != "done")
