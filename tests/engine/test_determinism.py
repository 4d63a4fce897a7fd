"""Results depend on neither timing nor interruptions, for random nested graphs."""

import asyncio
import itertools
import random
import zlib

import pytest

import plait
from tests.kit.scripted import call, fail, say, together


def random_flow(dice):
    flow = plait.Flow().add("ask", "input", message="one\ntwo\nthree")
    ids = (f"n{number}" for number in itertools.count())

    def node(depth):
        name = next(ids)
        kinds = ["agent", "agent", "template", "pipeline", "parallel", "loop", "map", "lead"]
        kind = dice.choice(kinds if depth else kinds[:3])
        if kind == "template":
            flow.add(name, kind, text=f"{name}<{{{{input}}}}>")
        elif kind in ("agent", "lead"):
            tools = [node(depth - 1)] if kind == "lead" else dice.choice([[], ["calculator"]])
            stops = dice.random() < 0.3
            flow.add(name, "agent", prompt=name, tools=tools, can_stop_feedback=stops)
        else:
            members = [node(depth - 1) for _ in range(dice.randint(1, 2))]
            extra = {"loop": {"max_passes": 2}, "map": {"on_error": "skip"}}.get(kind, {})
            flow.add(name, kind, nodes=members, **extra)
        return name

    sources = ["ask"]
    for _ in range(dice.randint(2, 4)):
        name = node(2)
        for source in dice.sample(sources, min(len(sources), dice.randint(1, 2))):
            flow.wire(source, name)
        sources += [name, f"{name}.error"]
        flow.add(f"{name}_catch", "template").wire(f"{name}.error", f"{name}_catch")
        if dice.random() < 0.3:
            flow.add(f"{name}_r", "router", routes={"odd": {"matches": "[13579]$"}})
            flow.add(f"{name}_else", "template").wire(
                f"{name} -> {name}_r.otherwise -> {name}_else"
            )
            sources.append(f"{name}_r.odd")
    return flow


def oracle(delays):
    """A model whose reply depends only on what it is asked, and whose timing is random."""

    def respond(request):
        name = request.system.split()[0]
        digest = zlib.crc32(repr((name, request.user, request.results)).encode())
        tools = [tool for tool in request.tools if tool != "stop_feedback"]
        if digest % 13 == 0:
            turn = fail(400, f"Refused {digest}")
        elif tools and not request.results:
            argument = "expression" if tools[0] == "calculator" else "message"
            turn = together(*(call(tools[0], **{argument: f"{digest}+{n}"}) for n in range(2)))
        elif "stop_feedback" in request.tools and digest % 2:
            turn = call("stop_feedback", reason=str(digest))
        else:
            turn = say(f"{name} says {digest}")
        turn.delay = delays.random() * 0.004
        return turn

    return respond


async def interrupted(flow, dice):
    """Stops the run at random moments, and resumes it until it ends."""
    run = flow.start()
    while True:
        patience = dice.randint(5, 60)
        async for _ in run.events():
            if (patience := patience - 1) == 0:
                asyncio.get_running_loop().call_soon(run.stop)
        if (result := await run).status != "stopped":
            return result
        run = plait.find_run(result.run).start()


@pytest.mark.parametrize("seed", range(30))
async def test_results_depend_on_neither_delays_nor_interruptions(model, seed):
    flow = random_flow(random.Random(seed))
    model.respond = oracle(random.Random(0))
    plain = await flow.arun()
    assert plain.status in ("done", "limit"), plain.error
    model.respond = oracle(random.Random(1))
    resumed = await interrupted(flow, random.Random(seed))
    assert (resumed.status, resumed.text) == (plain.status, plain.text)

    asked = len(model.requests)
    replayed = await plait.find_run(resumed.run).start_replay()
    assert (replayed.status, replayed.text, len(model.requests)) == (
        plain.status,
        plain.text,
        asked,
    )

    events = plait.find_run(resumed.run).events()
    legs = [(event.path, event.leg) for event in events if event.type == "leg_end"]
    assert len(legs) == len(set(legs)), "a finished model call was repeated"
    assert all(before.seq < after.seq for before, after in itertools.pairwise(events))
