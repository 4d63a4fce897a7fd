"""Whatever a file or a message holds, the outcome is a result or a refusal, never a crash."""

import re

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import plait
from plait.flow.describe import node_types

quick = settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
SETTINGS = {each.type: list(each.settings["properties"]) for each in node_types()}
UNEXPECTED = re.compile(r"\b[A-Z]\w*(Error|Exception): ")

ids = st.sampled_from(["ask", "a", "b", "c", "input", "calculator", "flow.yaml", ""])
words = ids | st.text(max_size=6)
values = st.recursive(
    words | st.none() | st.booleans() | st.integers() | st.floats(-9, 9),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(words | st.sampled_from(["matches", "type", "role"]), inner, max_size=3)
    ),
    max_leaves=5,
)
nodes = st.sampled_from(list(SETTINGS)).flatmap(
    lambda kind: st.tuples(
        st.just(kind), st.dictionaries(st.sampled_from(SETTINGS[kind]), values, max_size=3)
    )
)


def soup(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=14).map("".join)


@quick
@given(
    st.dictionaries(ids, nodes, max_size=4),
    st.lists(soup("ask", "a", "b", "c", " -> ", "→", ".", "error", "prompt", "data"), max_size=3),
)
def test_any_settings_and_wires_are_checked(model, drawn, wires):
    flow = plait.Flow()
    for node_id, (kind, given_settings) in drawn.items():
        given_settings.pop("output_schema", None)
        flow.add(node_id, kind, **given_settings)
    for wire in wires:
        flow.wire(wire)
    assert all(problem.remedy for problem in flow.check(project=".").errors)


@quick
@given(soup(*"{}[]:,-&*?|'\"#!\t ", "\n", "\n  ", "plait: 1\n", "nodes:", "a", "<<", "type: input"))
def test_any_yaml_loads_or_is_refused_with_its_file(write, text):
    try:
        assert plait.load(write(text)).check().errors == []
    except plait.Refused as refused:
        assert all(problem.file == "flow.yaml" for problem in refused.problems)


@quick
@given(
    soup("{{", "}}", "{", "}", "input", "ask", ".", "0", "a", " ", "\n", *'":[]\\'),
    soup(*'[]{}",;\t\n\r\0 a1:', "```", "sep=", "\ufeff"),
    st.sampled_from(["auto", "json", "lines", "csv"]),
)
def test_any_template_over_any_items_ends_in_plain_words(template, message, split):
    flow = plait.Flow().add("ask", "input").add("each", "map", nodes=["t"], split=split)
    result = flow.add("t", "template", text=template).wire("ask", "each").run(message)
    assert not UNEXPECTED.search(result.error or "")


@quick
@given(soup(*"0123456789.,+-*/^%() e", "**", "sqrt(", "round(", "factorial(", "max(", " of "))
def test_any_sum_ends_in_plain_words(expression):
    flow = plait.Flow().add("ask", "input").add("sum", "calculator").wire("ask", "sum")
    assert not UNEXPECTED.search(flow.run(expression).error or "")
