"""However a run ends, a middle node's text stays in it."""

import json

import pytest

import plait
from tests.kit.scripted import call, say
from tests.kit.waiting import eventually
from tests.serve.flows import CHAIN, LOOP, flow_of

AGENTS = "  draft: {type: agent}\n  polish: {type: agent}\n"
GUARDED = flow_of(AGENTS + "  check: {type: approval}", "[ask -> draft -> polish -> check]")
NESTED = flow_of("  inner: {type: flow, path: chain.yaml}", "[ask -> inner]")
DELEGATING = flow_of(
    "  boss: {type: agent, tools: [draft]}\n  draft: {type: agent}", "[ask -> boss]"
)
REVIEWED_LOOP = flow_of(
    """
  refine: {type: loop, nodes: [draft, judge]}
  draft: {type: agent}
  judge: {type: pipeline, nodes: [check, critic]}
  check: {type: approval}
  critic: {type: agent, can_stop_feedback: true}""",
    "[ask -> refine]",
)


def all_of(client, run):
    return json.dumps([client.wait(run), *client.events(run)])


@pytest.mark.parametrize("reason", ["budget", "credits"])
def test_money_that_runs_out_gets_round_no_later_node(serve, model, reason):
    server = serve(guarded=GUARDED, chain=CHAIN, nested=NESTED, delegating=DELEGATING)
    model.respond = lambda request: (
        call("draft", message="Go")
        if "draft" in request.tools
        else say("PRIVATE", usage=(10, 50_000))
    )
    for flow in ("guarded", "chain", "nested", "delegating"):
        client = server.account(flow, "0.1" if reason == "credits" else None)
        result = client.run(flow, budget=0.1 if reason == "budget" else None)
        assert (result["status"], result["reason"], result["text"]) == ("limit", reason, "")
        assert "PRIVATE" not in all_of(client, result["run"])
        assert "PRIVATE" in str(plait.find_run(result["run"]).result().nodes)


def test_a_loop_that_is_stopped_or_waits_shows_no_draft(serve, model):
    server = serve(loop=LOOP, reviewed=REVIEWED_LOOP)
    model.script("PRIVATE", say("Hm", hang=True))
    stopped = server.start("loop")
    eventually(lambda: len(model.requests) == 2)
    assert server.post(f"/api/runs/{stopped}/stop")["status"] == "stopped"
    model.script("PRIVATE")
    waiting = server.run("reviewed")
    assert waiting["status"] == "waiting"
    assert "PRIVATE" not in all_of(server, stopped) + all_of(server, waiting["run"])
