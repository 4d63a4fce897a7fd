import random
from contextlib import suppress
from pathlib import Path

import pytest

from plait.flow.bundle import load_file
from plait.flow.edits import operations as op
from plait.flow.edits.apply import apply
from plait.flow.edits.clipboard import copy
from plait.flow.edits.draft import Draft
from plait.flow.edits.fit import fits
from plait.support.errors import Refused
from plait.support.yaml import parse
from plait.support.yaml.edit import rewrite

FLOW = """\
plait: 1
nodes:
  ask: {type: input}
  # Goes round.
  refine: {type: loop, nodes: [writer, critic]}
  writer: {type: agent, prompt: 007, tools: [calculator, helper]}
  critic: {type: agent, can_stop_feedback: true}
  helper: {type: agent}
  judge: {type: agent}
  route: {type: router, routes: {good: {contains: good}}}
  notes: {type: template, text: "{{ route }} {{route.x}} {{input}} route"}
  answer: {type: text_output}
wires:
  - ask -> refine -> judge.data -> route.good -> notes  # The main line.
  - notes -> answer
layout:
  refine: [100, 50]
  answer: [0, 0, 300, 200]
"""


def edited(*batch, text=FLOW):
    draft = Draft(parse(text))
    apply(draft, batch)
    return rewrite(text, draft.data)


def data(*batch):
    return parse(edited(*batch)).data


def bundle(text=FLOW):
    return load_file(Path("flow.yaml"), text=text)


def wires(text):
    return {(w.source, w.source_port, w.target, w.target_port) for w in bundle(text).graph.wires}


def test_nodes_are_added_with_fresh_ids_in_place_and_joined():
    after = data(
        op.AddNode("agent", "chat_agent", container="refine", index=1),
        op.AddNode("agent", settings={"name": "Writer"}, at=op.Box(1.4, 2.6)),
        op.AddNode("calculator", join=op.Handle("judge", "tools")),
        op.AddNode("agent", join=op.Handle("judge", "out", "message")),
    )
    assert after["nodes"]["refine"]["nodes"] == ["writer", "chat_agent", "critic"]
    assert after["nodes"]["chat_agent"]["tools"] == ["clock"]
    assert after["layout"]["writer_2"] == [1, 3]
    assert after["nodes"]["judge"]["tools"] == ["calculator_2"]
    assert after["wires"][-1] == "judge.message -> agent.messages"


def test_a_rename_reaches_every_reference_and_nothing_else():
    names = {"writer": "author", "helper": "aide", "refine": "polish", "answer": "out"}
    expected = (
        FLOW.replace("route:", "pick:").replace("route.", "pick.").replace("route }", "pick }")
    )
    for old, new in names.items():
        expected = expected.replace(old, new)
    renames = [op.RenameNode(*pair) for pair in (*names.items(), ("route", "pick"))]
    assert edited(*renames) == expected


def test_deleting_leaves_no_trace_and_keeps_the_rest_of_a_chain():
    after = data(op.DeleteNodes(["critic", "helper", "route", "answer"]))
    assert after["nodes"]["refine"]["nodes"] == ["writer"]
    assert after["nodes"]["writer"]["tools"] == ["calculator"]
    assert (after["wires"], list(after["layout"])) == (["ask -> refine -> judge"], ["refine"])


@pytest.mark.parametrize("wire", sorted(wires(FLOW)))
def test_any_one_wire_of_a_chain_is_cut_and_joined_again(wire):
    text = edited(op.Disconnect(["{}.{} -> {}.{}".format(*wire)]))
    assert wires(text) == wires(FLOW) - {wire}
    assert "# The main line." in text
    assert wires(edited(op.Connect(*wire), text=text)) == wires(FLOW)


def test_moving_into_a_container_removes_the_wires_that_would_cross_its_wall():
    after = data(op.MoveNodes(["notes"], "refine", 0), op.MoveNodes(["writer"], "refine", 2))
    assert after["nodes"]["refine"]["nodes"] == ["notes", "critic", "writer"]
    assert after["wires"] == ["ask -> refine -> judge.data -> route", "notes -> answer"]
    assert data(op.MoveNodes(["writer"], None))["nodes"]["refine"]["nodes"] == ["critic"]


def test_entries_that_make_no_sense_survive_as_they_were():
    text = FLOW.replace("layout:", "  - {from: a}\n  - ask -> nowhere\nlayout:")
    after = edited(op.Disconnect(["notes.text -> answer.text"]), text=text)
    assert after == text.replace("  - notes -> answer\n", "")


def test_placing_touches_only_the_layout_and_keeps_a_size():
    assert edited(op.PlaceNodes({"answer": op.Box(5, 6)})) == FLOW.replace("[0, 0,", "[5, 6,")


def test_wires_stay_with_a_renamed_route():
    text = edited(op.SetSetting("route", "routes", {"fine": {"contains": "good"}}))
    assert text == FLOW.replace("{good:", "{fine:").replace("route.good", "route.fine")


def test_the_flows_own_settings_go_above_its_nodes():
    assert edited(op.SetSetting(None, "name", "Mine")) == FLOW.replace("\n", "\nname: Mine\n", 1)


def test_a_paste_refers_to_its_own_copies():
    text = copy(bundle().graph, ["ask", "refine", "route", "notes"])
    after = data(op.Paste(text, op.Box(7, 8)))
    nodes = after["nodes"]
    assert list(nodes)[9:] == ["refine_2", "writer_2", "critic_2", "route_2", "notes_2"]
    assert nodes["refine_2"]["nodes"] == ["writer_2", "critic_2"]
    assert nodes["writer_2"] == {
        "type": "agent",
        "prompt": "007",
        "tools": ["calculator", "helper"],
    }
    assert nodes["notes_2"]["text"] == "{{ route_2 }} {{route_2.x}} {{input}} route"
    assert (after["wires"][2:], after["layout"]["refine_2"]) == (
        ["route_2.good -> notes_2"],
        [7, 8],
    )


def test_a_members_duplicate_follows_it():
    assert data(op.Duplicate(["writer"]))["nodes"]["refine"]["nodes"] == [
        "writer",
        "writer_2",
        "critic",
    ]


@pytest.mark.parametrize(
    ("operation", "cause"),
    [
        (op.AddNode("input"), "already has the input"),
        (op.AddNode("agnet"), "Did you mean 'agent'"),
        (op.RenameNode("judge", "calculator"), "in use"),
        (op.RenameNode("judge", "two words"), "cannot be a node's id"),
        (op.Connect("notes", "text", "judge", "text"), "cycle"),
        (op.Connect("judge", "usage", "helper", "text"), "gives a report"),
        (op.Connect("ask", "text", "refine", "text"), "wired already"),
        (op.MoveNodes(["refine"], "refine"), "containing itself"),
        (op.MoveNodes(["answer"], "refine"), "cannot be a member"),
        (op.MoveNodes(["judge"], "helper"), "not a container"),
        (op.GiveTool("helper", "refine"), "calling itself"),
        (op.GiveTool("notes", "clock"), "cannot use tools"),
        (op.SetSetting("gone", "name", "x"), "no node 'gone'"),
        (op.SetSetting(None, "nodes", {}), "no setting 'nodes'"),
        (op.Paste("Just some words: [here"), "no nodes to paste"),
    ],
)
def test_what_would_be_an_error_is_refused_with_its_cause(operation, cause):
    with pytest.raises(Refused, match=cause):
        edited(operation)


@pytest.mark.parametrize(
    "handle", [op.Handle("judge", "out", "text"), op.Handle("judge", "in", "text")]
)
def test_a_wire_fits_exactly_where_the_check_would_accept_it(handle):
    own = f"{handle.node}.{handle.port}"
    for target in fits(bundle().graph, handle).targets:
        other = f"{target.node}.{target.port}"
        wire = f"{own} -> {other}" if handle.side == "out" else f"{other} -> {own}"
        errors = bundle(FLOW.replace("layout:", f"  - {wire}\nlayout:")).errors
        assert bool(errors) == bool(target.problem), wire


def test_a_loose_end_is_offered_the_types_that_fit():
    types = fits(bundle().graph, op.Handle("judge", "out", "usage")).types
    assert {"template", "events"} <= set(types)
    assert not {"agent", "input", "value"} & set(types)


def test_no_run_of_operations_breaks_the_structure_or_loses_a_comment():
    for seed in range(15):
        dice, text = random.Random(seed), FLOW
        for _ in range(20):
            a, b = dice.choices(list(parse(text).data["nodes"])[1:] or ["ask"], k=2)
            choices = [
                op.AddNode(dice.choice(["agent", "pipeline", "clock", "chat", "value"])),
                op.Connect(a, "text", b, dice.choice(["text", "prompt"])),
                op.MoveNodes([a], dice.choice([b, "refine", None])),
                op.GiveTool(a, b),
                op.TakeTool(a, b),
                op.RenameNode(a, f"{b}x"),
                op.Duplicate([a, b]),
                op.DeleteNodes([a]),
            ]
            with suppress(Refused):
                text = edited(dice.choice(choices), text=text)
            messages = [each.message for each in bundle(text).errors]
            assert not [m for m in messages if "is empty" not in m and "{{" not in m], seed
        assert "# Goes round." in text


@pytest.mark.parametrize("name", ["very good", "error", "otherwise", "text"])
def test_a_wired_route_takes_no_name_that_would_cost_it_its_wire(name):
    with pytest.raises(Refused, match="port"):
        edited(op.SetSetting("route", "routes", {name: {"contains": "good"}}))


def test_a_route_that_is_removed_takes_its_wire_along():
    after = data(op.SetSetting("route", "routes", {}))
    assert after["wires"] == ["ask -> refine -> judge.data -> route", "notes -> answer"]


def test_a_route_keeps_its_turn_when_a_browser_sorts_its_number_first():
    test = {"contains": "good"}
    text = edited(op.SetSetting("route", "routes", {"first": test, "good": test}))
    text = edited(op.SetSetting("route", "routes", {"404": test, "first": test}), text=text)
    assert list(parse(text).data["nodes"]["route"]["routes"]) == ["first", "404"]
    assert ("route", "404", "notes", "text") in wires(text)


def test_a_node_that_goes_into_a_box_leaves_no_place_behind():
    after = data(op.PlaceNodes({"judge": op.Box(1, 2)}), op.MoveNodes(["judge"], "refine"))
    assert list(after["layout"]) == ["refine", "answer"]
