import pytest
from hypothesis import given
from hypothesis import strategies as st

from plait.flow.edits.merge import Overlap, merge
from plait.support.yaml import parse
from plait.support.yaml.edit import set_value

FLOW = """\
plait: 1
nodes:
  ask: {type: input, message: 'Hi'}
  writer:
    type: agent
    prompt: Write.  # Short.
    tools: [clock]
  spare: {type: value}  # For later.
wires:
  - ask -> writer
layout:
  ask: [0, 0]
"""
SPARE = "  spare: {type: value}  # For later.\n"
WIRE = "  - ask -> writer\n"


def changed(*edits):
    text = FLOW
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    return text


@pytest.mark.parametrize(
    ("mine", "theirs"),
    [
        ((SPARE, ""), ("Write.", "Draft.")),
        (("Write.", "Draft."), (SPARE, "")),
        (("'Hi'", "'Ho'"), ("type: input", "type: input, name: Ask")),
        (("[clock", "[files, clock"), ("clock]", "clock, sql]")),
        (("# Short.", "# Long."), ("plait: 1", "# Theirs.\nplait: 1")),
        (("layout:\n", "layout:\n  spare: [1, 1]\n"), ("[0, 0]", "[8, 8]")),
        ((WIRE, f"  - spare -> writer\n{WIRE}"), (WIRE, f"{WIRE}  - ask -> spare\n")),
    ],
)
def test_a_change_is_made_and_taken_back_around_another(mine, theirs):
    assert merge(FLOW, changed(mine), changed(theirs)) == changed(mine, theirs)
    assert merge(changed(mine), FLOW, changed(mine, theirs)) == changed(theirs)


@pytest.mark.parametrize(
    ("mine", "theirs"),
    [
        (("Write.", "Mine."), ("Write.", "Theirs.")),
        ((SPARE, ""), ("type: value", "type: value, value: 1")),
        ((SPARE, ""), (WIRE, f"{WIRE}  - spare -> writer\n")),
        (("[clock]", "[clock, spare]"), (SPARE, "")),
        ((WIRE, "  - ask -> spare\n"), (WIRE, "  - ask -> writer -> spare\n")),
        (("Write.", "Mine."), ("[clock]", "[clock")),
    ],
)
def test_changes_to_the_same_thing_are_not_merged(mine, theirs):
    with pytest.raises(Overlap):
        merge(FLOW, changed(mine), changed(theirs))


def test_where_both_moved_a_node_their_place_stands():
    theirs = changed(("[0, 0]", "[9, 9]"))
    assert merge(FLOW, changed(("[0, 0]", "[5, 5]")), theirs) == theirs


VALUES = st.text(max_size=8) | st.integers(2, 9) | st.lists(st.text("ab", min_size=1), max_size=2)
PLACES = st.tuples(st.sampled_from(["ask", "writer", "spare"]), st.sampled_from(["name", "prompt"]))


@given(st.dictionaries(PLACES, st.tuples(VALUES, st.booleans())))
def test_changes_to_different_settings_always_merge(changes):
    texts = {"mine": FLOW, "theirs": FLOW, "both": FLOW}
    for place, (value, is_mine) in changes.items():
        for side in ("mine" if is_mine else "theirs", "both"):
            texts[side] = set_value(texts[side], ("nodes", *place), value)
    merged = merge(FLOW, texts["mine"], texts["theirs"])
    assert parse(merged).data == parse(texts["both"]).data
