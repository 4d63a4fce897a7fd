"""Uses one tool in the two ways that a flow can."""

import plait
from tests.kit.scripted import say


def step_flow(kind, **settings):
    return plait.Flow().add("ask", "input").add("t", kind, **settings).wire("ask", "t")


def agent_flow(kind, **settings):
    flow = plait.Flow().add("ask", "input").add("a", "agent", tools=["t"])
    return flow.add("t", kind, **settings).wire("ask", "a")


def results_of(model, flow, *calls, **options):
    """What the model is told when it makes these calls, one after another."""
    model.script(*calls, say("Finished."))
    result = flow.run("Go.", **options)
    assert result.status == "done", result
    return model.requests[-1].results
