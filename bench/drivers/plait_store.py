"""Fills a scratch store, and times the commands that read it."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import plait
from bench.drivers.plait_home import add_model
from bench.harness import Figures
from plait.store.database import database
from plait.testing.keep import keep

_HOME = Path(os.environ["PLAIT_HOME"])


def _run(rounds: int, name: str = "flow") -> str:
    model, path = add_model(f"bench-r{rounds}-p1-c50-d0"), _HOME / f"{name}.yaml"
    plait.agent(model=model, prompt=name, tools=["calculator"], max_steps=rounds).save(path)
    result = plait.load(path).run("Add them up.")
    assert result.status == "done" and result.run, result.error
    return result.run


def _seconds(*arguments: str) -> float:
    began = time.perf_counter()
    command = [Path(sys.executable).with_name("plait"), *arguments]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began


def kept_tests(count: int) -> Figures:
    for number in range(count):
        keep(_run(3, f"flow{number}"), _HOME / "tests" / f"{number}.test.yaml")
    return {"test": _seconds("test", str(_HOME / "tests"))}


def stored_runs(count: int) -> Figures:
    run, db = _run(1), database()
    with db.transaction():  # Their ids are scattered, as random ones are.
        for table, column in (("runs", "id"), ("journal", "run")):
            names = [row[1] for row in db.execute(f"PRAGMA table_info({table})")]
            new = {
                column: "printf('%016x', n * 2654435761 % 4294967311)",
                "started": "started - n",
                "ended": "ended - n",
            }
            db.execute(
                "WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies LIMIT ?) "
                f"INSERT INTO {table} SELECT {', '.join(new.get(name, name) for name in names)} "
                f"FROM copies, {table} WHERE {column} = ?",
                (count - 1, run),
            )
    assert db.execute("SELECT count(*) FROM runs") == [(count,)]
    return {
        "runs": _seconds("runs"),
        "runs --json": _seconds("runs", "--json"),
        "show": _seconds("show", run),
        "runs prune": _seconds("runs", "prune", "--older-than", "0"),
    }


def journal(rounds: int) -> Figures:
    sql = "SELECT sum(length(steps) + length(events)) FROM journal WHERE run = ?"
    [(size,)] = database().execute(sql, (_run(rounds),))
    return {"kB": size / 1000}


if __name__ == "__main__":
    measure = {each.__name__: each for each in (kept_tests, stored_runs, journal)}[sys.argv[1]]
    print(json.dumps(measure(int(sys.argv[2]))))
