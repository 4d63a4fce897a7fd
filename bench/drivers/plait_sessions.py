"""The cost of one turn in a session that already has this many."""

import asyncio
import json
import sys
import time

import plait
from bench.drivers.plait_home import add_model
from bench.drivers.workloads import Figures, model_name
from plait.api.state import list_sessions
from plait.store import sessions
from plait.store.database import database
from plait.store.owners import Owner

_TIMED_TURNS = 200


async def measure(earlier: int) -> Figures:
    flow = plait.agent(name="Talker", model=add_model(model_name(rounds=0, chunks=20)))

    async def take_turn() -> None:
        result = await flow.arun("And what else is there to say?", session="long")
        assert result.status == "done", result.error

    await take_turn()
    db, seat = database(), (Owner("Talker", "talker"), "long")
    [messages] = sessions.latest_turns(db, *seat, 1)
    turns = {seat: [sessions.NewTurn("talker", time.time(), messages)]}
    db.commit([each for run in range(1, earlier) for each in sessions.keeping(str(run), turns)])
    cpu, wall = time.process_time(), time.perf_counter()
    for _ in range(_TIMED_TURNS):
        await take_turn()
    cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
    assert [each.turns for each in list_sessions("Talker")] == [earlier + _TIMED_TURNS]
    return {"CPU ms": cpu * 1000 / _TIMED_TURNS, "Wall ms": wall * 1000 / _TIMED_TURNS}


if __name__ == "__main__":
    print(json.dumps(asyncio.run(measure(int(sys.argv[1])))))
