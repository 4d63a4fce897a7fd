import pytest

import plait
from tests.kit.scripted import Turn, call, say, together


def honest(request, turn, wants=10_000):
    """Bills as a provider would: a token for four bytes in, and output up to the cap."""
    turn.usage = (len(str(request.messages)) // 8, min(wants, request.cap))
    turn.finish = "length" if request.cap < wants else None
    return turn


def tokens(result):
    return result.usage.input_tokens + result.usage.output_tokens


def test_a_token_budget_caps_each_call_and_ends_with_the_best_answer(model):
    def respond(request):
        turn = call("calculator", expression="1+1") if request.tools else say("Best.")
        return honest(request, turn, wants=20)

    model.respond = respond
    result = plait.agent(tools=["calculator"], token_budget=1500).run("Go")
    assert (result.status, result.reason, result.text) == ("limit", "token_budget", "Best.")
    assert tokens(result) <= 1500
    caps = [request.cap for request in model.requests]
    assert len(caps) > 3 and caps[1:] == sorted(caps[1:], reverse=True) and max(caps) < 1500


def test_no_call_is_made_once_the_budget_is_spent(model):
    model.script(Turn("Looking.", [("calculator", '{"expression": "1"}')], usage=(900, 100)))
    result = plait.agent(tools=["calculator"], token_budget=1000).run("Go")
    assert (result.status, result.text, len(model.requests)) == ("limit", "Looking.", 1)
    assert plait.agent(token_budget=5).run("Go").reason == "token_budget"
    assert len(model.requests) == 1


def test_the_cap_is_never_above_the_models_own(model):
    model.script("Hi.")
    plait.agent(token_budget=1_000_000).run("Go")
    assert model.requests[0].cap == 4096


def test_a_provider_that_reports_no_usage_still_meets_the_budget(model):
    endless = together(call("calculator", expression="1+1"), usage=None)
    model.respond = lambda request: endless if request.tools else say("Best.", usage=None)
    result = plait.agent(tools=["calculator"], token_budget=2000).run("Go")
    assert result.reason == "token_budget" and 0 < tokens(result) <= 2000


def test_sub_agents_that_run_together_share_their_leads_budget(model):
    def respond(request):
        if request.system.startswith("Lead") and not request.results:
            return honest(request, together(*[call("helper", message="Go")] * 6), wants=30)
        return honest(request, say("Words.", delay=0.01), wants=700)

    model.respond = respond
    lead = plait.agent(prompt="Lead", tools=[plait.agent(name="helper")], token_budget=2500)
    result = lead.run("Go")
    assert (result.status, result.reason) == ("limit", "token_budget")
    assert 2000 < tokens(result) <= 2500


def batch():
    flow = plait.Flow().add("ask", "input").add("each", "map", nodes=["work"], concurrency=50)
    return flow.add("work", "agent", max_tokens=1000, current_date=False).wire("ask", "each")


@pytest.mark.parametrize("budget", [0, 0.001, 0.011, 0.05])
def test_money_is_a_hard_ceiling_when_many_branches_start_at_once(model, budget):
    model.respond = lambda request: honest(request, say("Ok.", delay=0.005), wants=1000)
    result = batch().run("\n".join(map(str, range(50))), budget=budget)
    assert (result.status, result.reason) == ("limit", "budget")
    assert budget - 0.0002 <= (result.usage.cost_usd or 0) <= budget


def test_a_branch_waits_for_a_reservation_and_is_not_cut_short(model):
    model.respond = lambda request: honest(request, say("Ok.", delay=0.005), wants=5)
    result = batch().run("\n".join(map(str, range(50))), budget=0.005)
    assert result.status == "done"
    assert {request.cap for request in model.requests} == {1000}


def test_a_higher_budget_goes_on_from_where_the_money_ran_out(model):
    model.respond = lambda r: honest(r, say("Whole." if r.cap == 1000 else "Ha"), wants=1000)
    flow = batch()
    first = flow.run("a\nb\nc\nd\ne", budget=0.005)
    assert first.text.split() == ["Whole.", "Whole.", "Ha"]
    assert flow.resume(first.run).status == "limit"
    assert len(model.requests) == 3
    second = flow.resume(first.run, budget=1)
    assert (second.status, second.text.split()) == ("done", ["Whole."] * 5)
    assert len(model.requests) == 6
    assert second.nodes["work"].usage == second.usage


def test_a_budget_refuses_a_model_of_unknown_price(model, home):
    settings = home / "models.yaml"
    settings.write_text(settings.read_text().replace("    price: {input: 1, output: 2}\n", ""))
    result = plait.agent().run("Go", budget=1)
    assert result.status == "refused" and "price of 'scripted' is unknown" in result.error


def test_a_total_cost_is_unknown_if_any_part_of_it_is(model, home):
    with (home / "models.yaml").open("a") as settings:
        settings.write(f"  free: {{api: openai-chat, base_url: '{model.url}', model_id: x}}\n")
    model.respond = lambda request: "Ok."
    flow = plait.agent(model="free").add("next", "agent").wire("agent", "next")
    result = flow.run("Go")
    assert (result.usage.cost_usd, result.nodes["next"].usage.cost_usd) == (None, 2e-5)


@pytest.mark.parametrize("in_a_pipeline", [False, True])
def test_when_the_money_leaves_nothing_to_say_the_answer_before_is_the_result(model, in_a_pipeline):
    model.script(say("First.", usage=(100, 450)))
    flow = plait.Flow().add("ask", "input").add("a", "agent").add("b", "agent")
    flow.add("sum", "calculator")
    if in_a_pipeline:
        flow.add("row", "pipeline", nodes=["a", "b", "sum"]).wire("ask -> row")
    else:
        flow.wire("ask -> a -> b -> sum")
    result = flow.run("Go", budget=0.001)
    assert (result.status, result.reason, result.text) == ("limit", "budget", "First.")


@pytest.mark.parametrize(("reason", "resumed"), [("budget", "done"), ("max_tokens", "limit")])
def test_a_caught_failure_does_not_hide_a_limit_from_a_resume(model, reason, resumed):
    model.script(say('{"x', finish="length"), '{"x": 1}')
    flow = plait.Flow().add("ask", "input").add("row", "pipeline", nodes=["a", "t"])
    flow.add("a", "agent").add("t", "template", text="{{input.x}}").add("catch", "template")
    first = flow.wire("ask -> row.error -> catch").run(
        "Go", budget=0.001 if reason == "budget" else 1
    )
    assert first.reason == reason
    second = flow.resume(first.run, budget=2)
    assert (second.status, second.text) == (resumed, "1" if resumed == "done" else first.text)


def test_a_lead_keeps_enough_tokens_to_report(model):
    def respond(request):
        if request.system.startswith("Lead"):
            turn = say("Report.") if request.results else call("helper", message="Go")
        else:
            turn = call("clock") if request.tools else say("Found.")
        turn.usage = (200, 20)
        return turn

    model.respond = respond
    helper = plait.agent(name="helper", tools=["clock"])
    result = plait.agent(prompt="Lead", tools=[helper], token_budget=2000).run("Go")
    assert (result.reason, result.text) == ("token_budget", "Report.") and tokens(result) <= 2000


def test_what_broken_attempts_may_have_cost_still_counts_after_a_resume(model):
    model.respond = lambda request: say("word " * 400, drop=True)
    flow = plait.agent(current_date=False)
    result = flow.run("Go", budget=0.0005)
    assert (result.reason, len(model.requests)) == ("budget", 1)
    assert (flow.resume(result.run).reason, len(model.requests)) == ("budget", 1)


def test_a_side_effect_on_cut_text_is_not_done_again_unasked(model, home):
    with (home / "models.yaml").open("a") as settings:
        free = f"api: openai-chat, base_url: '{model.url}', model_id: x"
        settings.write(f"  free: {{{free}, price: {{input: 0, output: 0}}}}\n")
    sent = []

    def send(text: str) -> None:
        sent.append(text)

    model.script(say("Dear cu", finish="length"), call("send", text="Dear cu"), "Sent.")
    model.script("Dear customer", call("send", text="Dear customer"))
    flow = plait.agent().add("post", "agent", model="free", tools=[send]).wire("agent", "post")
    assert flow.resume(flow.run("Go", budget=0.001).run, budget=1).status == "waiting"
    assert sent == ["Dear cu"]
