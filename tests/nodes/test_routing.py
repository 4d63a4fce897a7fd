import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import plait


def start():
    return plait.Flow().add("ask", "input", message="x")


def triage(routes, otherwise=True):
    flow = start().add("r", "router", routes=routes).wire("ask", "r")
    flow.add("join", "template", text="[{{input}}]")
    for port in [*routes, *["otherwise"] * otherwise]:
        flow.add(port, "template", text=port).wire(f"r.{port} -> {port} -> join")
    return flow


@pytest.mark.parametrize(
    ("message", "port"),
    [
        ("A REFUND, please", "money"),
        (" Yes\n", "agreed"),
        ("yes, refund order 1234", "money"),
        ("order 1234", "order"),
        ('{"ticket": {"urgent": true}}', "urgent"),
        ('```json\n{"ticket": {"urgent": false}}\n```', "otherwise"),
    ],
)
async def test_the_first_route_that_fits_is_taken_and_the_join_runs_once(message, port):
    routes = {
        "money": {"contains": "refund"},
        "agreed": {"equals": "yes"},
        "order": {"matches": r"\d{4}$"},
        "urgent": {"field": "ticket.urgent", "equals": True},
    }
    events = [event async for event in triage(routes).stream(message)]
    assert events[-1].text == f"[{port}]"
    assert [e.type for e in events if e.node == "join"] == ["node_start", "node_end"]
    skipped = {e.node for e in events if e.type == "node_end" and e.status == "skipped"}
    assert skipped == {*routes, "otherwise"} - {port}


def test_with_no_route_and_no_otherwise_the_router_fails():
    result = triage({"a": {"equals": "a"}}, otherwise=False).run("b")
    assert result.status == "failed" and result.error.startswith("r: No route fits 'b'")


def test_a_route_fits_however_an_accent_or_a_whole_number_is_written():
    flow = triage({"a": {"contains": "café"}, "b": {"field": "n", "equals": 2}})
    assert [flow.run(text).text for text in ("CAFE\u0301", '{"n": 2.0}')] == ["[a]", "[b]"]


def test_a_pattern_cannot_hang_a_run():
    assert triage({"a": {"matches": "^(a+)+$"}}).run("a" * 100_000 + "b").text == "[otherwise]"


def test_a_value_or_a_prompt_does_not_keep_a_skipped_node_alive(model):
    flow = triage({"a": {"equals": "a"}}).add("late", "agent").add("note", "value", value="Note")
    flow.wire("a -> late").wire("note -> late").wire("ask -> late.prompt")
    result = flow.run("b")
    assert (result.nodes["late"].status, model.requests) == ("skipped", [])


def test_several_wires_are_joined_in_wire_order_under_their_names():
    flow = start().add("a", "template", text="1", name="First").add("b", "template", text="2")
    flow.add("join", "template").wire("ask -> b -> join").wire("ask -> a -> join")
    assert flow.run().text == "## b\n\n2\n\n## First\n\n1"


def test_inserted_text_is_never_expanded_again():
    flow = start().add("v", "value", value={"k": ["secret"]}).wire("v -> t").wire("ask -> t")
    flow.add("t", "template", text='{"a": {"b": "{{ input }} {{v.k.0}}"}}')
    assert flow.run("{{v}}").text == '{"a": {"b": "{{v}} secret"}}'


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text('a"\\\n\té😀{}').map('", "admin": true{}'.format))
def test_text_in_a_json_template_stays_inside_its_string(message):
    flow = start().add("v", "value", value=[1]).wire("v -> t").wire("ask -> t")
    flow.add("t", "template", text='{"n": {{v}}, "a \\" b": "\\\\{{ask}}", "m": {{v.0}}}')
    result = flow.run(message)
    assert json.loads(result.text) == result.data == {"n": [1], 'a " b': f"\\{message}", "m": 1}


@pytest.mark.parametrize("text", ['She said "{{input}}"', '"{{input}}"', "[{{input}}]"])
def test_other_templates_insert_text_as_it_is(text):
    result = start().add("t", "template", text=text).wire("ask -> t").run('"a"')
    assert (result.text, result.data) == (text.replace("{{input}}", '"a"'), None)


def test_a_map_gathers_json_templates_as_objects():
    flow = start().add("each", "map", nodes=["t"]).add("t", "template", text='{"a": "{{input}}"}')
    flow.add("report", "template", text='{"rows": {{input}}}').wire("ask -> each.items -> report")
    assert flow.run('6" nail\nbolt').data == {"rows": [{"a": '6" nail'}, {"a": "bolt"}]}


def test_a_missing_field_fails_with_what_is_there():
    flow = start().add("t", "template", text="{{ask.nmae}}").wire("ask -> t")
    assert "Did you mean 'name'?" in flow.run('{"name": 1}').error


def test_a_value_reaches_a_member_through_the_wall():
    flow = start().add("each", "map", nodes=["t"]).add("t", "template", text="{{v}} {{input}}")
    flow.add("v", "value", value="Dear").wire("v -> t").wire("ask -> each")
    assert flow.run("Ann\nBo").text == "Dear Ann\n\nDear Bo"


def test_a_tool_on_a_data_wire_runs_once_as_a_step():
    flow = start().add("sum", "calculator").wire("ask -> sum")
    assert flow.run("17 * 24 * 1.35").text == "550.8"
    assert flow.run("1/0").error == "sum: That divides by zero."


def test_of_several_missing_fields_the_first_is_named():
    text = "".join(f"{{{{ask.f{number}}}}}" for number in range(100))
    assert "{{ask.f0}}" in start().add("t", "template", text=text).wire("ask -> t").run("{}").error
