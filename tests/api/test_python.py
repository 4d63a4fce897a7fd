import asyncio
import enum
from dataclasses import dataclass
from functools import partial
from typing import Literal

import pydantic
import pytest

import plait
from tests.kit.scripted import call, say


class Size(enum.Enum):
    SMALL = "small"


@dataclass
class Line:
    sku: str
    count: int


class Address(pydantic.BaseModel):
    city: str


async def order(lines: list[Line], to: Address, /, size: Size, pace: Literal["slow"] = "slow"):
    """Place an order.

    Args:
        lines: What to send.
    """
    return {"total": sum(line.count for line in lines), "to": to, "size": size, "pace": pace}


def test_typed_arguments_are_described_and_built(model):
    arguments = {"lines": [{"sku": "a", "count": "2"}], "to": {"city": "Oslo"}, "size": "small"}
    model.script(call("order", **arguments), "Sent.")
    plait.agent(tools=[order]).run("Go")
    spec = model.requests[0].body["tools"][0]["function"]
    assert (spec["description"], spec["parameters"]["required"]) == (
        "Place an order.",
        [*arguments],
    )
    assert spec["parameters"]["properties"]["lines"]["description"] == "What to send."
    assert model.requests[1].results == [
        '{"total":2,"to":{"city":"Oslo"},"size":"small","pace":"slow"}'
    ]


def test_methods_and_partials_are_tools_and_bound_values_stay_hidden(model):
    class Shop:
        def price(self, sku: str) -> int:
            return 5

    def look_up(sku: str, token: str = "default-secret") -> str:
        return token

    model.script(call("price", sku="a"), call("look_up", sku="a"), "Done.")
    plait.agent(tools=[Shop().price, partial(look_up, token="bound")]).run("Go")
    assert "token" not in str(model.requests[0].body["tools"])
    assert model.requests[2].results == ["5", "bound"]


def test_a_function_that_json_cannot_describe_is_refused():
    def wait(event: asyncio.Event): ...

    with pytest.raises(plait.Refused, match="'wait' cannot be a tool"):
        plait.agent(tools=[wait])


def test_a_flow_built_in_code_is_saved_and_loaded_with_its_functions(model, tmp_path):
    def stock(sku: str) -> int:
        return 12

    flow = plait.agent(name="Clerk", prompt="Two\nlines", tools=[stock, "clock"])
    flow.save(tmp_path / "clerk.yaml")
    assert (tmp_path / "clerk.yaml").read_text() == (
        "plait: 1\nname: Clerk\nnodes:\n  input:\n    type: input\n  clerk:\n    type: agent\n"
        "    name: Clerk\n    prompt: |-\n      Two\n      lines\n    tools: [stock, clock]\n"
        "wires:\n  - input -> clerk\n"
    )
    with pytest.raises(plait.Refused, match="Nothing provides the tool 'stock'"):
        plait.load(tmp_path / "clerk.yaml")
    model.script(call("stock", sku="a"), "Twelve.")
    loaded = plait.load(tmp_path / "clerk.yaml", tools=[stock])
    loaded.add("loud", "template", text="{{input}}!").wire("clerk", "loud")
    assert loaded.run("Go").text == "Twelve.!"


async def test_run_works_inside_a_running_loop(model):
    model.script("Hi.")
    assert plait.agent().run("Go").text == "Hi."


async def test_a_refused_run_is_a_result_and_a_last_event(model):
    flow = plait.agent(max_step=3)
    assert "Did you mean 'max_steps'?" in (await flow.arun("Go")).error
    assert [(e.type, e.status) async for e in flow.stream("Go")] == [("run_end", "refused")]
    with pytest.raises(TypeError, match="Did you mean 'session'"):
        await flow.arun("Go", sesion="x")


@pytest.mark.parametrize(("side_effects", "status"), [(True, "waiting"), (False, "done")])
async def test_an_interrupted_function_is_repeated_only_if_harmless(model, side_effects, status):
    began = []

    @plait.tool(side_effects=side_effects)
    async def pay() -> str:
        began.append(1)
        if len(began) == 1:
            run.stop()
            await asyncio.Event().wait()
        return "Paid."

    model.script(call("pay"), say("All paid."))
    run = plait.agent(tools=[pay]).start("Go")
    stored = plait.find_run((await run).run, tools=[pay])
    assert (await stored.aresume()).status == status
    if side_effects:
        assert len(began) == 1
        assert stored.approve().text == "All paid."
    assert (len(began), len(model.requests)) == (2, 2)


def test_a_decorated_method_is_still_a_method(model):
    class Shop:
        markup = 2

        @plait.tool(side_effects=False)
        def price(self, cost: int) -> int:
            """What we charge."""
            return cost * self.markup

    assert (Shop().price(4), Shop.price.__name__) == (8, "price")
    model.script(call("price", cost=21))
    model.respond = lambda request: request.results[0]
    assert plait.agent(tools=iter([Shop().price])).run("Go").text == "42"


def test_an_endless_generator_is_cut(model):
    async def ticks():
        while True:
            yield "tick"

    model.script(call("ticks"), say("Enough."))
    assert plait.agent(tools=[ticks]).run("Go").status == "done"
    assert "[Cut:" in model.requests[1].results[0]


async def refuse(approval):
    return False


@pytest.mark.parametrize(
    ("ask", "status", "sent"),
    [
        (lambda approval: True, "done", ["it"]),
        (lambda approval: plait.Decision(True), "done", ["it"]),
        (refuse, "done", []),
        (lambda approval: None, "waiting", []),
        (lambda approval: "no", "failed", []),
    ],
)
def test_ask_may_be_any_function_that_gives_a_clear_answer(model, ask, status, sent):
    outbox = []

    @plait.tool(ask=True)
    def send(text: str):
        outbox.append(text)

    model.script(call("send", text="it"), say("Over."))
    assert (plait.agent(tools=[send]).run("Go", ask=ask).status, outbox) == (status, sent)


@pytest.mark.parametrize(
    "option", [{"budget": "$5"}, {"model": 3}, {"allow": True}, {"attach": b"text"}, {"ask": True}]
)
def test_an_option_of_the_wrong_type_is_named(model, option):
    with pytest.raises(TypeError, match=f"The option '{next(iter(option))}' cannot be"):
        plait.agent().run("Go", **option)


def test_a_resume_does_not_ignore_a_misspelt_budget(model):
    model.script(say("Hi."))
    flow = plait.agent()
    with pytest.raises(TypeError, match="Did you mean 'budget'"):
        flow.resume(flow.run("Go").run, budgte=1)


async def test_output_that_cannot_be_written_stops_the_run_tidily(model):
    def full_disk(event):
        raise OSError("No space left on device")

    run = plait.agent().start("Go")
    run.listeners.append(full_disk)
    with pytest.raises(OSError, match="No space"):
        await run
    assert plait.find_run(run.id).result().status == "stopped"
