"""Typing into a node's settings, and the id that follows its name."""

import pytest

from plait.store.database import database
from plait.store.memories import save_memory
from plait.store.owners import Owner
from tests.kit.scripted import say
from tests.kit.waiting import eventually

FLOW = """\
plait: 1
nodes:
  ask: {type: input}
  lead: {type: agent, tools: [agent]}
  agent: {type: agent}
  # Goes second.
  agent_2:
    type: agent
    # Short on purpose.
    prompt: 'Be brief.'  # For now.
    max_steps: 4
  notes: {type: template, text: "{{agent_2}}"}
wires:
  - ask -> lead -> agent_2 -> notes  # The main line.
layout:
  agent_2: [8, 8]
"""


def typed(studio, node, setting, *values, **options):
    """Saves each value as a pause in the typing does, and returns the node's id after it all."""
    view = studio.get("flow", flow="flow.yaml")
    for value in values:
        change = {"op": "set", "value": value} if value else {"op": "unset"}
        view = studio.edit(view, {"node": node, "setting": setting, **change}, **options)
        node = view["renamed"].get(node, node)
    return node


def test_an_id_follows_the_name_as_it_is_typed_and_undoes_with_it(studio, write):
    flow = write(FLOW)
    names = ("Fact ", "", "Fact checker")
    assert typed(studio, "agent_2", "name", *names, gesture="name") == "fact_checker"
    named = FLOW.replace("    # Short", "    name: Fact checker\n    # Short")
    assert flow.read_text() == named.replace("agent_2", "fact_checker")
    undone = studio.post("flow/undo", flow="flow.yaml", tab="one")["view"]
    assert (flow.read_text(), undone["renamed"]) == (FLOW, {"fact_checker": "agent_2"})


@pytest.mark.parametrize(
    ("name", "node_id"),
    [
        ("Step 3", "step_3"),
        ("Lead", "lead_2"),
        ("Clock", "clock_2"),
        ("Input", "input_2"),
        ("?", "agent"),
    ],
)
def test_a_new_id_captures_no_other_name(studio, write, name, node_id):
    flow = write(FLOW)
    assert typed(studio, "agent", "name", name) == node_id
    assert f"tools: [{node_id}]}}\n  {node_id}: {{type: agent, name: " in flow.read_text()


def test_an_id_that_was_chosen_or_is_in_use_stays(studio, write, model):
    flow = write(FLOW).resolve()
    assert typed(studio, "lead", "name", "Chief") == "lead"
    save_memory(database(), Owner(str(flow), "agent"), "Likes tea.", 3)
    assert typed(studio, "agent", "name", "Ada") == "agent"

    model.script(say("Still", hang=True))
    run = studio.post("runs", flow="flow.yaml", message="Hi")["run"]
    eventually(lambda: model.requests)
    assert typed(studio, "agent_2", "name", "Bob") == "agent_2"
    studio.post(f"runs/{run}/stop")


def test_a_field_that_is_emptied_and_typed_again_keeps_its_comments_and_quotes(studio, write):
    flow = write(FLOW)
    typed(studio, "agent_2", "prompt", "", "Be\n", "Be kind.", gesture="prompt")
    assert flow.read_text() == FLOW.replace("Be brief.", "Be kind.")
