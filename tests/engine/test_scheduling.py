import asyncio

import plait
from tests.kit.scripted import fail, say
from tests.kit.waiting import eventually


def agents(*wires, **top):
    flow = plait.Flow(**top).add("ask", "input", message="Go")
    for name in dict.fromkeys(name for wire in wires for name in wire.split(" -> ")):
        if name != "ask":
            flow.add(name, "agent", prompt=name, current_date=False)
    for wire in wires:
        flow.wire(wire)
    return flow


def test_a_fast_branch_never_waits_for_a_slow_one(model):
    async def respond(request):
        # The slow node ends only after the whole of the other branch has been asked.
        while request.system == "slow" and model.requests[-1].system != "c":
            await asyncio.sleep(0.001)
        return request.system

    model.respond = respond
    result = agents("ask -> slow -> join", "ask -> a -> b -> c -> join").run()
    assert result.text == "join"
    assert model.requests[-1].user == "## slow\n\nslow\n\n## c\n\nc"


def test_the_result_joins_end_nodes_in_file_order(model):
    model.respond = lambda r: say(r.system, delay=0.03 if r.system == "a" else 0)
    assert agents("ask -> a", "ask -> b").run().text == "a\n\nb"


async def test_concurrency_one_runs_nodes_one_by_one_in_file_order(model):
    model.respond = lambda request: "Ok"
    flow = agents("ask -> a -> b", "ask -> c", "ask -> d", concurrency=1)
    events = [(e.type, e.node) async for e in flow.stream() if e.type.startswith("node")]
    order = ["ask", "a", "b", "c", "d"]
    assert events == [(kind, node) for node in order for kind in ("node_start", "node_end")]


def test_a_failure_cancels_its_siblings_and_names_its_node(model):
    async def respond(request):
        if request.system == "slow":
            return say("Partly", hang=True)
        while len(model.requests) < 2:
            await asyncio.sleep(0.001)
        return fail(400, "No good")

    model.respond = respond
    result = agents("ask -> slow", "ask -> bad -> later").run()
    assert result.status == "failed" and result.error.startswith("bad: ")
    statuses = {name: node.status for name, node in result.nodes.items()}
    assert statuses == {"ask": "done", "slow": "stopped", "bad": "failed"}
    assert eventually(lambda: all(request.closed_at for request in model.requests))


async def test_events_rise_and_say_which_node_makes_the_result(model):
    model.respond = lambda request: "Ok"
    events = [event async for event in agents("ask -> a -> b").stream()]
    assert [event.seq for event in events] == list(range(1, len(events) + 1))
    assert (events[0].type, events[-1].type) == ("run_start", "run_end")
    starts = [e for e in events if e.type == "node_start" and e.node != "ask"]
    assert [(e.model, e.lane, e.final) for e in starts] == [
        ("scripted", "in-process", False),
        ("scripted", "in-process", True),
    ]


async def test_stop_in_the_first_instant_calls_no_model(model):
    run = agents("ask -> a").start()
    run.stop()
    assert ((await run).status, model.requests) == ("stopped", [])
    assert plait.find_run(run.id).result().status == "stopped"


async def test_stop_reaches_through_nesting_and_keeps_partial_text(model):
    model.respond = lambda request: say("Half an answer", hang=True)
    flow = plait.Flow().add("ask", "input").add("row", "pipeline", nodes=["inner"])
    flow.add("inner", "pipeline", nodes=["a"]).add("a", "agent").wire("ask -> row")
    run = flow.start("Go")
    async for event in run.events():
        if event.type == "delta" and event.text.endswith("answer"):
            run.stop()
    result = await run
    assert result.status == "stopped"
    assert result.text == result.nodes["a"].text == "Half an answer"
    await asyncio.to_thread(eventually, lambda: model.requests[0].closed_at)


async def test_stop_lands_among_nodes_that_never_wait():
    flow = plait.Flow().add("ask", "input").add("each", "map", nodes=["t"]).add("t", "template")
    run = flow.wire("ask -> each").start("x\n" * 50_000)
    ended = 0
    async for event in run.events():
        ended += event.type == "node_end"
        if ended > 100:
            run.stop()
    assert (await run).status == "stopped" and ended < 2_000


async def test_cancelling_the_caller_stops_the_run(model):
    model.script(say("Half", hang=True))
    task = asyncio.create_task(agents("ask -> a").arun())
    await asyncio.to_thread(eventually, lambda: model.requests)
    task.cancel()
    await asyncio.wait([task])
    assert task.cancelled()
    await asyncio.to_thread(eventually, lambda: model.requests[0].closed_at)
