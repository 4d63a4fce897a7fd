import json
from dataclasses import dataclass

import msgspec
import pydantic
import pytest

import plait
from tests.kit.scripted import call, fail

SCHEMA = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}


def start():
    return plait.Flow().add("ask", "input", message="Go")


def test_json_in_a_fence_counts_also_with_tools(model):
    model.script(call("calculator", expression="2*2"), 'Here:\n```json\n{"n": 4}\n```')
    result = plait.agent(output_schema=SCHEMA, tools=["calculator"]).run("Go")
    assert (result.data, json.loads(result.text)) == ({"n": 4}, {"n": 4})


def test_a_misfit_is_sent_back_twice_and_then_fails(model):
    model.script("four", '{"n": "4"}', '{"n": 4}', "a", "b", "c")
    assert plait.agent(output_schema=SCHEMA).run("Go").data == {"n": 4}
    assert "not JSON" in model.requests[1].user and "integer" in model.requests[2].user
    result = plait.agent(output_schema=SCHEMA).run("Go")
    assert (result.status, len(model.requests)) == ("failed", 6)
    assert "after 2 repairs" in result.error


@dataclass
class Plain:
    n: int


class Fast(msgspec.Struct):
    n: int


class Checked(pydantic.BaseModel):
    n: int


@pytest.mark.parametrize("shape", [Plain, Fast, Checked])
def test_a_python_type_is_a_schema_and_shapes_the_data(model, shape):
    model.script('{"m": 1}', '{"n": 4}')
    assert plait.agent(output_schema=shape).run("Go").data == shape(n=4)


def test_a_schema_cannot_fetch_anything(model):
    result = plait.agent(output_schema={"$ref": f"{model.url}/schema"}).run("Go")
    assert result.status == "refused" and "not a valid JSON Schema" in result.error


def test_prompt_and_schema_can_be_wired(model):
    model.script('{"n": 4}')
    flow = start().add("a", "agent", prompt="Own.").add("show", "template", text="n={{a.n}}")
    flow.add("rules", "value", value="Wired.").add("shape", "value", value=SCHEMA)
    flow.wire("rules -> a.prompt").wire("shape -> a.output_schema").wire("a.data -> show")
    assert flow.run().text == "n=4"
    assert model.requests[0].system.startswith("Wired.") and model.requests[0].user == "Go"


def test_wired_messages_come_first_and_their_system_message_wins(model):
    model.script("One.", "Two.")
    earlier = [{"role": "system", "content": "Theirs."}, {"role": "user", "content": "Hi"}]
    flow = start().add("past", "value", value=earlier).wire("past -> a.messages")
    flow.add("a", "agent", prompt="Own.", current_date=False).add("b", "agent", current_date=False)
    flow.wire("past -> b.messages").wire("a.message -> b.messages").wire("ask -> b")
    assert flow.run().text == "Two."
    assert model.requests[0].messages == earlier
    assert [m["content"] for m in model.requests[1].messages] == ["Theirs.", "Hi", "One.", "Go"]


def test_reports_tell_of_usage_costs_and_steps(model):
    model.script(call("calculator", expression="1/0"), "No.")
    text = '{"usage": {{a.usage}}, "costs": {{a.leg_costs}}, "steps": {{a.steps}} }'
    flow = start().add("a", "agent", tools=["calculator"]).add("t", "template", text=text)
    flow.wire("ask -> a.usage -> t").wire("a.leg_costs -> t").wire("a.steps -> t")
    report = json.loads(flow.run().text)
    assert report["usage"] == {"input_tokens": 20, "output_tokens": 10, "cost_usd": 4e-5}
    assert [(leg["tools"], leg["cost_usd"]) for leg in report["costs"]] == [
        (["calculator"], pytest.approx(2e-5))
    ] * 2
    assert " ".join(step["type"] for step in report["steps"]) == "input model tool model output"
    assert report["steps"][2]["error"] == "That divides by zero."


def test_leg_costs_are_empty_when_no_tool_ran(model):
    model.script("Hi.")
    flow = start().add("a", "agent").add("t", "template").wire("ask -> a.leg_costs -> t")
    assert flow.run().text == "[]"


def test_an_error_wire_catches_a_failure_and_is_skipped_otherwise(model):
    model.script(fail(400, "No good"), "Fine.")
    flow = start().add("a", "agent").add("sorry", "template", text="Sorry: {{input}}")
    flow.wire("ask -> a.error -> sorry")
    caught = flow.run()
    assert (caught.status, caught.nodes["a"].status) == ("done", "failed")
    assert caught.text.startswith("Sorry: a: ") and "No good" in caught.text
    fine = flow.run()
    assert (fine.text, fine.nodes["sorry"].status) == ("Fine.", "skipped")


def test_a_sub_agents_limit_and_usage_reach_the_run(model):
    model.script(call("helper", message="Dig"), call("clock"), call("clock"), "Some.", "Told.")
    helper = plait.agent(name="helper", description="Digs.", tools=["clock"], max_steps=1)
    result = plait.agent(tools=[helper]).run("Go")
    assert (result.status, result.reason, result.text) == ("limit", "max_steps", "Told.")
    assert model.requests[0].body["tools"][0]["function"]["description"] == "Digs."
    assert model.requests[1].user == "Dig"
    assert model.requests[4].results[0].startswith("Some.\n\n[Unfinished")
    assert result.nodes["agent"].usage.input_tokens == result.usage.input_tokens == 50


def test_a_sub_agents_failure_goes_back_to_its_lead(model):
    model.script(call("helper", message="Dig"), fail(400, "No good"), "It failed.")
    assert plait.agent(tools=[plait.agent(name="helper")]).run("Go").status == "done"
    assert "No good" in model.requests[2].results[0]


async def test_a_window_on_a_port_is_shown_its_value_and_changes_nothing(model):
    model.script("Not JSON.")
    flow = start().add("a", "agent").add("w", "text_output").add("x", "text_output")
    events = [
        event async for event in flow.wire("ask -> a.usage -> w").wire("a.data -> x").stream()
    ]
    assert (events[-1].status, events[-1].text) == ("done", "Not JSON.")
    assert list(events[-2].ports) == ["usage"] and '"input_tokens": 10' in events[-2].ports["usage"]


def test_a_resume_asks_again_for_the_answer_that_failed_the_node(model):
    model.script("a", "b", "c", '{"n": 4}')
    flow = plait.agent(output_schema=SCHEMA)
    failed = flow.run("Go")
    assert plait.find_run(failed.run).replay().error == failed.error
    assert (flow.resume(failed.run).data, len(model.requests)) == ({"n": 4}, 4)


def test_a_template_finds_each_port_whatever_the_order_of_wires(model):
    model.script("Hi.")
    text = "{{a}} {{a.text}} {{a.usage.output_tokens}} [{{a.error}}]"
    flow = start().add("a", "agent").add("t", "template", text=text).wire("ask -> a.usage -> t")
    assert flow.wire("a.error -> t").wire("a -> t").run().text == "Hi. Hi. 5 []"
