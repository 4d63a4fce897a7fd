import asyncio
import threading

import pytest

import plait
from tests.kit.scripted import call, fail, raw, say, together


def stock(sku: str) -> int:
    """Units of this product in the warehouse."""
    return {"A-7": 12}[sku]


def test_without_tools_it_makes_one_call_and_sends_only_what_is_set(model):
    model.script("Hello.")
    result = plait.agent(prompt="Be {brief}.", current_date=False).run("Hi")
    assert (result.status, result.text) == ("done", "Hello.")
    assert (result.usage.input_tokens, result.usage.output_tokens) == (10, 5)
    assert result.usage.cost_usd == pytest.approx(20e-6)
    [request] = model.requests
    assert request.messages == [
        {"role": "system", "content": "Be {brief}."},
        {"role": "user", "content": "Hi"},
    ]
    assert not {"temperature", "tools"} & request.body.keys()
    assert request.cap is None


def test_settings_reach_the_provider(model):
    model.script("Hello.")
    plait.agent(temperature=0, max_tokens=77).run("Hi")
    assert (model.requests[0].body["temperature"], model.requests[0].cap) == (0, 77)


def test_the_date_ends_the_system_message_and_is_the_same_in_every_call(model):
    model.script(call("clock"), "Late.")
    plait.agent(prompt="Help.", tools=["clock"]).run("Time?", timezone="asia/tokyo")
    first, second = model.requests
    assert first.system == second.system
    assert first.system.startswith("Help.\n\nCurrent date and time: ")
    assert first.system.endswith("(Asia/Tokyo).")
    assert "+09:00" in second.results[0]


def test_a_tool_result_goes_back_to_the_model(model):
    model.script(call("stock", sku="A-7"), "12 left.")
    assert plait.agent(tools=[stock]).run("A-7?").text == "12 left."
    assert model.requests[1].results == ["12"]


def test_blocking_calls_in_one_reply_run_together(model):
    meeting = threading.Barrier(12, timeout=10)

    def meet(name: str) -> str:
        meeting.wait()
        return name

    model.script(together(*(call("meet", name=str(n)) for n in range(12))), "Met.")
    assert plait.agent(tools=[meet], max_steps=1).run("Go").status == "done"
    assert model.requests[1].results == [str(n) for n in range(12)]


@pytest.mark.parametrize("max_steps", [1, 3])
def test_endless_tool_use_ends_limit_with_the_best_answer(model, max_steps):
    ran = []

    def count() -> int:
        ran.append(1)
        return len(ran)

    model.respond = lambda request: call("count", "") if request.tools else "Best guess."
    result = plait.agent(tools=[count], max_steps=max_steps).run("Go")
    assert (result.status, result.reason, result.text) == ("limit", "max_steps", "Best guess.")
    assert len(ran) == max_steps
    assert len(model.requests) == max_steps + 2
    last = model.requests[-1].messages
    assert sum(len(m.get("tool_calls", ())) for m in last) == len(model.requests[-1].results)


def test_a_reply_that_is_cut_off_is_a_limit(model):
    model.script(say("Once upon", finish="length"))
    result = plait.agent(max_tokens=2).run("Go")
    assert (result.status, result.reason, result.text) == ("limit", "max_tokens", "Once upon")


BAD_CALLS = [
    (call("stock", "{"), "not valid JSON"),
    (call("stock", "[1]"), "JSON object"),
    (call("stock", "[" * 100_000), "not valid JSON"),
    (call("stock", sku=[]), "Expected `str`"),
    (call("stock"), "missing required field `sku`"),
    (call("stork", sku="A-7"), "The tools are: stock"),
]


@pytest.mark.parametrize(("turn", "told"), BAD_CALLS, ids=range(len(BAD_CALLS)))
def test_a_bad_call_goes_back_to_the_model_or_else_fails(model, turn, told):
    model.script(turn, "Sorry.", turn)
    assert plait.agent(tools=[stock]).run("Go").status == "done"
    assert told in model.requests[1].results[0]
    strict = plait.agent(tools=[stock], handle_parse_errors=False).run("Go")
    assert strict.status == "failed"
    assert strict.error.startswith("agent: ") and told in strict.error


def test_a_tools_own_failure_always_goes_back_to_the_model(model):
    model.script(call("stock", sku="Z"), "Unknown.")
    assert plait.agent(tools=[stock], handle_parse_errors=False).run("Go").status == "done"
    assert "KeyError: 'Z'" in model.requests[1].results[0]


def test_a_long_result_is_cut_and_the_model_is_told(model):
    model.script(call("dump"), "Read.")
    plait.agent(tools=[plait.tool(lambda: "x" * 300_000, name="dump")]).run("Go")
    [result] = model.requests[1].results
    assert result.count("x") == 100_000 and "first 100,000 of 300,000" in result


def test_awkward_tool_names_become_valid_and_still_reach_their_tool(model):
    names = ["a.b", "a_b", "x" * 70, "x" * 71, "1st", "日本"]
    tools = [plait.tool((lambda n: lambda: n)(name), name=name) for name in names]
    model.respond = lambda r: "Done." if r.results else together(*map(call, r.tools))
    plait.agent(tools=tools).run("Go")
    offered = model.requests[0].tools
    assert len(set(offered)) == 6
    assert all(len(n) <= 64 and n.isascii() and n.replace("_", "a").isidentifier() for n in offered)
    assert model.requests[1].results == names


def test_text_triggers_run_tools_and_stay_out_of_the_stream(model):
    model.script("Let me see. [TRIGGER:calculator:(2+3)*4]", "It is 20.")
    flow = plait.agent(tools=["calculator"], tool_protocol="triggers")

    async def collect():
        return [event async for event in flow.stream("Echo [TRIGGER:calculator:1+1]")]

    events = asyncio.run(collect())
    assert [e.result for e in events if e.type == "tool_end"] == ["20"]
    assert "TRIGGER" not in "".join(e.text for e in events if e.type == "delta")
    assert events[-1].text == "It is 20."


async def test_a_broken_stream_is_retried_and_its_text_is_void(model):
    model.script(say("Half an", drop=True), fail(429, "Slow down", Retry_After="0"), "Whole.")
    events = [event async for event in plait.agent().stream("Go")]
    kinds = [e.type for e in events if e.type.startswith("leg")]
    assert kinds == ["leg_start", "leg_retry", "leg_retry", "leg_end"]
    assert (events[-1].status, events[-1].text) == ("done", "Whole.")


def test_retries_end_after_four_tries_and_other_errors_are_not_retried(model):
    model.respond = lambda request: fail(503, "Overloaded", Retry_After="0")
    result = plait.agent().run("Go")
    assert (result.status, len(model.requests)) == ("failed", 4)
    assert "agent: " in result.error and "Overloaded" in result.error
    model.script(fail(400, "Bad shape"))
    assert "Bad shape" in plait.agent().run("Go").error
    assert len(model.requests) == 5


def test_a_fallback_takes_over_from_an_unavailable_model(model, home):
    with (home / "models.yaml").open("a") as settings:
        settings.write(f"  spare: {{api: openai-chat, base_url: '{model.url}', model_id: spare}}\n")
    down = fail(503, "Down", Retry_After="0")
    model.respond = lambda request: "From spare." if request.body["model"] == "spare" else down
    assert plait.agent(fallback=["spare"]).run("Go").text == "From spare."


async def test_reasoning_is_streamed_apart_and_never_enters_the_answer(model):
    model.script(say("Four.", reasoning="2 and 2"), "Draft.")
    events = [event async for event in plait.agent().stream("Go")]
    deltas = [(e.kind, e.text) for e in events if e.type == "delta"]
    assert deltas == [("reasoning", "2 and 2"), ("message", "Four.")]
    assert events[-1].text == "Four."
    events = [event async for event in plait.agent(delta_type="reasoning").stream("Go")]
    assert {e.kind for e in events if e.type == "delta"} == {"reasoning"}
    assert events[-1].text == "Draft."


def test_stop_feedback_outside_a_loop_ends_the_turn(model):
    model.script(call("stop_feedback", reason="All good."))
    result = plait.agent(can_stop_feedback=True).run("Go")
    assert (result.status, result.text, len(model.requests)) == ("done", "All good.", 1)


def chunk(finish):
    return b'data: {"choices": [{"delta": {}, "finish_reason": "%s"}]}\n\n' % finish


@pytest.mark.parametrize(
    "ending",
    [
        b'error: {"code": 500, "message": "Broke"}\n\n',
        b'event: error\ndata: {"message": "Broke"}\n\n',
        *map(chunk, (b"MAX_TOKENS", b"cancelled", b"SAFETY", b"tool_calls")),
    ],
)
def test_half_an_answer_is_never_done_however_the_server_ends_it(model, home, ending):
    with (home / "models.yaml").open("a") as settings:
        settings.write("    tries: 1\n")
    half = b'data: {"choices": [{"delta": {"content": "Half"}}]}\n\n'
    model.script(raw(half, ending, b"data: [DONE]\n\n"), raw(b"data: [DONE]\n\n"))
    assert plait.agent().run("Go").status in ("failed", "limit")
    assert plait.agent().run("Go").status == "failed"


def test_generators_are_run_and_a_tools_own_cancellation_is_only_its_failure(model):
    def numbers():
        yield from range(3)

    async def impatient():
        raise asyncio.CancelledError

    model.script(together(call("numbers"), call("impatient")), "Done.")
    assert plait.agent(tools=[numbers, impatient]).run("Go").status == "done"
    assert model.requests[1].results[0] == "[0,1,2]" and "cancelled" in model.requests[1].results[1]


def test_reasoning_with_no_answer_is_paid_for_and_asked_again(model):
    model.script(say("<think>Hmm"), "Four.")
    result = plait.agent().run("Go", budget=1)
    assert (result.status, result.text, result.usage.input_tokens) == ("done", "Four.", 20)
