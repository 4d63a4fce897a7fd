import pytest

import plait
from tests.kit.scripted import call, say


def gated():
    return plait.Flow().add("ask", "input").add("gate", "approval")


def waiting(flow, message="draft"):
    result = flow.run(message)
    assert result.status == "waiting", result
    return plait.find_run(result.run)


def test_each_answer_leaves_by_its_port():
    flow = gated().wire("ask -> gate").add("yes", "template", text="yes {{input}}")
    flow.add("no", "template", text="no {{gate.rejected}}: {{gate.reason}}").wire("gate -> yes")
    flow.wire("gate.rejected -> no").wire("gate.reason -> no")
    assert waiting(flow).result().approvals[0].arguments == {"text": "draft"}
    assert waiting(flow).approve().text == "yes draft"
    assert waiting(flow).approve(text="edited").text == "yes edited"
    assert waiting(flow).deny(reason="dull").text == "no draft: dull"


def test_a_rejection_skips_what_follows_and_other_branches_go_on():
    flow = gated().add("next", "template", text="sent {{input}}").wire("ask -> gate -> next")
    result = waiting(flow.add("log", "template", text="logged").wire("ask -> log")).deny()
    assert (result.status, result.text) == ("done", "logged")
    assert result.nodes["next"].status == "skipped"


def test_a_rejection_that_leaves_no_result_fails_and_a_resume_asks_again():
    flow = gated().add("route", "router", routes={"risky": {"contains": "draft"}})
    flow.add("next", "template", text="sent {{input}}").add("other", "template")
    flow.wire("ask -> route.risky -> gate -> next").wire("route.otherwise -> other")
    stored = waiting(flow)
    result = stored.deny(reason="Dull.")
    assert (result.status, result.error) == ("failed", "gate: The text was rejected. Dull.")
    assert stored.resume().status == "waiting"
    result = stored.approve()
    assert (result.text, result.nodes["next"].status) == ("sent draft", "done")


def test_as_an_end_node_a_rejection_fails_and_a_resume_asks_again():
    stored = waiting(gated().wire("ask -> gate"))
    result = stored.deny(reason="Dull.")
    assert (result.status, result.text) == ("failed", "")
    assert result.error == "gate: The text was rejected. Dull."
    assert stored.resume().status == "waiting"
    assert stored.approve(text="better").text == "better"


@pytest.mark.parametrize("kind", ["pipeline", "parallel", "map", "loop"])
def test_a_container_never_passes_rejected_text_on(kind):
    settings = {"max_passes": 1} if kind == "loop" else {}
    flow = gated().add("box", kind, nodes=["gate"], **settings).wire("ask -> box")
    assert waiting(flow).approve(text="edited").text == "edited"
    result = waiting(flow).deny()
    assert (result.status, result.text) == ("failed", "")


def test_a_rejection_in_a_sub_flow_does_not_let_the_outer_flow_go_on():
    inner = gated().add("next", "template", text="{{input}}").wire("ask -> gate -> next")
    inner.save("inner.yaml")
    flow = plait.Flow().add("ask", "input").add("sub", "flow", path="inner.yaml")
    flow.add("send", "template", text="sent").wire("ask -> sub -> send")
    assert waiting(flow).deny().status == "failed"


def test_an_agent_that_asks_for_a_review_is_told_the_reason(model):
    model.script(call("gate", message="plan"), say("Dropped."))
    flow = gated().add("a", "agent", tools=["gate"]).wire("ask -> a")
    assert waiting(flow).deny(reason="Too dear.").text == "Dropped."
    assert model.requests[-1].results == ["gate: The text was rejected. Too dear."]
