"""Served flows and relayed calls draw on one balance, which never goes below zero."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

import plait
from plait.store import ledger
from plait.store.database import database
from plait.store.ledger import Charge, balance_of, top_up
from plait.support.errors import Refused
from tests.kit.scripted import call, say
from tests.models.wire import configure
from tests.serve.flows import PLAIN, flow_of

PRICE = {"input": 1, "output": 2}


def greedy(seen):
    """Writes all that it may."""
    return say("Cut", finish="length", usage=(20, seen.cap), delay=0.02)


def billed(model):
    return sum(20 * 1000 + seen.cap * 2000 for seen in model.requests)


def test_fifty_calls_at_once_on_two_servers_never_overspend(serve, home, model):
    configure(home, model.url, price=PRICE, lend=True, max_output=500)
    model.respond = greedy
    one = serve(plain=PLAIN).account("bob", "0.0205")
    two = serve().using(one.key)

    def ask(number):
        name = ("plain", "relay/m")[number // 2 % 2]
        body = json.dumps({"model": name, "messages": [{"role": "user", "content": "Hi"}]})
        response = (one, two)[number % 2].send("POST", "/v1/chat/completions", body)
        return response.status, json.loads(response.read())

    with ThreadPoolExecutor(50) as pool:
        answers = list(pool.map(ask, range(50)))
    balance = balance_of(database(), "bob")
    assert {status for status, _ in answers} == {200, 402}
    assert [seen.cap for seen in model.requests][:19] == [500] * 19
    assert 0 <= balance.left < 250_000 and balance.held == 0
    assert balance.spent == billed(model)
    told = sum(body["usage"]["cost"] or 0 for status, body in answers if status == 200)
    assert ledger.units(told) == balance.spent


def test_branches_wait_for_one_another_and_the_run_ends_at_its_credits(model, write):
    top_up(database(), "bob", "0.02")
    model.respond = greedy
    nodes = "  each: {type: map, nodes: [bot]}\n  bot: {type: agent}"
    result = plait.load(write(flow_of(nodes, "[ask -> each]"))).run("a\n" * 8, account="bob")
    assert [seen.cap for seen in model.requests][:2] == [4096, 4096] and len(model.requests) == 3
    assert result.status == "limit" and balance_of(database(), "bob").spent == billed(model)
    assert plait.agent().run("Hi", account="bob/link/visitor").reason == "credits"
    assert plait.agent().run("Hi", account="ann").text == "Cut"


def test_the_lower_of_budget_and_credits_is_the_reason(model):
    model.respond = greedy
    top_up(database(), "bob", "0.003")
    assert plait.agent().run("Hi", account="bob", budget=0.001).reason == "budget"
    assert plait.agent().run("Hi", account="bob", budget=0.005).reason == "credits"
    assert balance_of(database(), "bob").spent == billed(model)


def test_a_fork_is_not_charged_to_the_account_that_made_the_run(model):
    top_up(database(), "bob", 1)
    model.script("First", "Second")
    first = plait.agent().run("Hi", account="bob")
    assert plait.find_run(first.run).fork("agent").text == "Second"
    assert balance_of(database(), "bob").spent == 20_000


def test_a_model_of_unknown_price_is_refused(serve, home, model):
    configure(home, model.url)
    bob = serve(plain=PLAIN).account("bob", 1)
    assert "price" in bob.post("/api/runs", 422, flow="plain", message="Hi")["message"]
    result = plait.agent().run("Hi", account="bob")
    assert result.status == "refused" and "price" in result.error and not model.requests


async def test_sparks_count(model):
    top_up(database(), "bob", 1)
    model.script(call("spark", task="Dig"), "Done", "Done")
    await plait.agent(tools=["spark"]).arun("Hi", account="bob", session="s")
    await plait.finish_sparks()
    assert balance_of(database(), "bob").spent == 3 * 20_000


def test_the_ledger_is_exact_and_guards_what_others_hold():
    db, nothing = database(), Charge(0, 0, 0)
    for _ in range(3):
        top_up(db, "bob", 0.1)
    assert balance_of(db, "bob").left == 300_000_000 and balance_of(db, "ann") is None
    first, second = (ledger.reserve(db, "bob", "m", 120_000_000, nothing) for _ in range(2))
    assert ledger.reserve(db, "bob", "m", 60_000_001, nothing) is None
    for _ in range(2):
        ledger.settle(db, first, Charge(1, 1, 10**12))
    ledger.settle_abandoned(db)
    assert balance_of(db, "bob") == (300_000_000, 120_000_000, 120_000_000)
    ledger.settle(db, second, None)
    assert balance_of(db, "bob").held == 0 and ledger.usage_of(db, "bob")[0].cost_usd == 0.18
    for amount in (-1, "nan", "inf", "five", 1e30):
        with pytest.raises(Refused):
            top_up(db, "bob", amount)
