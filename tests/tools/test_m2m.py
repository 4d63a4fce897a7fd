import pytest

import plait
from plait.api import state
from tests.kit.characters import by_words_alone  # noqa: F401
from tests.kit.scripted import call

CHARACTER = """
    plait: 1
    name: {name}
    nodes:
      ask: {{type: input}}
      me: {{type: agent, character: {{identity: I am {name}.}}, tools: [friend, memory{more}]}}
      friend: {{type: m2m, to: {friend}.yaml}}
    wires: [ask -> me]
"""


@pytest.fixture
def alice(write):
    write(CHARACTER.format(name="Bob", friend="alice", more=", self_prompt"), "bob.yaml")
    return plait.load(write(CHARACTER.format(name="Alice", friend="bob", more=""), "alice.yaml"))


def test_two_characters_may_name_each_other_and_a_chain_ends_at_three_hops(model, alice):
    model.respond = lambda r: r.results[0] if r.results else call("friend", message="Pass it on.")
    result = alice.run("Go.", session="s")
    speakers = ["Alice" if "I am Alice" in each.system else "Bob" for each in model.requests]
    assert speakers == ["Alice", "Bob", "Alice", "Bob", "Bob", "Alice", "Bob", "Alice"]
    assert "ends at 3 hops" in result.text
    assert result.usage.input_tokens == 80
    assert plait.find_run(result.run).replay().text == result.text


def test_the_other_flow_counts_for_effects_and_is_kept_in_the_journal(model, alice, write):
    assert alice.check().effects == ["write"]
    model.script(
        call("friend", message="Change."), call("self_prompt", prompt="Hum."), "Hm.", "Ok."
    )
    waiting = alice.run("Go.")
    write("broken: [", "bob.yaml")
    assert plait.find_run(waiting.run).approve().text == "Ok."
    assert [each.text for each in state.list_revisions("bob.yaml")] == ["Hum."]


def test_the_other_has_his_own_memories_and_a_separate_conversation(model, alice):
    bob = plait.load("bob.yaml")
    model.script("Private.")
    bob.run("Between us.", session="s")
    model.script(call("friend", message="One."), call("memory_save", text="A fact."), "Yes.", "Ok.")
    alice.run("Go.", session="s")
    model.script(call("friend", message="Two."), "Again.", "Ok.")
    alice.run("Go on.", session="s")
    to_bob = model.requests[-2]
    assert [each["content"] for each in to_bob.messages[1:]] == ["One.", "Yes.", "Two."]
    assert "another character: Alice" in to_bob.system
    assert [(m.node, m.text) for m in state.list_memories("bob.yaml")] == [("me", "A fact.")]
    assert state.list_memories("alice.yaml") == []
    assert [s.session for s in state.list_sessions("bob.yaml")] == ["s (from alice.yaml)", "s"]


async def test_the_others_spark_is_his_own(model, write):
    write(CHARACTER.format(name="Bob", friend="alice", more=", spark"), "bob.yaml")
    alice = plait.load(write(CHARACTER.format(name="Alice", friend="bob", more=""), "alice.yaml"))
    acts = {
        "Go.": call("friend", message="Dig."),
        "Dig.": call("spark", task="job"),
        "job": call("memory_save", text="Gold."),
    }
    model.respond = lambda request: "Dug." if request.results else acts[request.user]
    await alice.arun("Go.", session="s")
    await plait.finish_sparks()
    assert [(m.node, m.text) for m in state.list_memories("bob.yaml")] == [("me", "Gold.")]
    model.script(call("friend", message="Well?"), "Gold.", "Gold.")
    await alice.arun("And?", session="s")
    assert ["Result: Dug." in each.system for each in model.requests[-3:]] == [False, True, False]


def test_among_served_flows_the_other_is_known_by_his_name(model, alice):
    model.script(call("friend", message="One."), call("memory_save", text="A fact."), "Yes.", "Ok.")
    alice.run("Go.", identity="alice", account="ann")
    assert len(state.list_memories("bob", "ann")) == 1


def test_a_missing_flow_is_refused_and_so_is_a_circle_of_plain_sub_flows(write):
    with pytest.raises(plait.Refused, match=r"a\.yaml:6: friend: There is no flow at"):
        plait.load(write(CHARACTER.format(name="A", friend="nobody", more=""), "a.yaml"))
    runs = "plait: 1\nnodes: {ask: {type: input}, %s run: {type: flow, path: %s.yaml}}"
    write(runs % ("", "a"), "b.yaml")
    with pytest.raises(plait.Refused, match="contains itself"):
        plait.load(write(runs % ("friend: {type: m2m, to: b.yaml},", "b"), "a.yaml"))
