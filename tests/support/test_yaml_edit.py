import difflib
import json
import random

import pytest

from plait.support.errors import Refused
from plait.support.yaml import parse, read_text
from plait.support.yaml.edit import rewrite, save_text, set_value

COMMENTED = """\
# Héading 🙂
plait: 1
name: 'Quoted'   # the title
nodes:
  # about ask
  ask: {type: input, message: "Hello"}

  solver:
    type: agent
    prompt: >-  # folded
      One two
      three.
    tools: [calculator, clock]
    max_steps: 4      # a ceiling
    schema:
      - a: 1
        b: 2
      - - x
        - y
    empty:
  notes:
    text: |
      First

      Last

wires:
  - ask -> solver  # first
  # between
  - solver -> notes
# The end
"""
LINKED = """\
base: &base
  type: agent
  prompt: &words Be brief.
  tools: &tools [a, b]
copy: *base
merged:
  <<: *base
  prompt: Own.
other: {<<: [*base], say: *words, use: *tools}
"""
BRACKETS = """\
nodes: {
  a: 1, # about a
  b: [x, y,], # about b
  c: {d, e: }
}
list:
- one
-
  two
- |+
  kept

last: |
  no final line break"""
JSON = json.dumps({"😀": "😀", "nodes": {"a": {"type": "x", "n": [1, 2]}}, "wires": []}, indent=2)


def remove_value(text, at):
    data = holder = parse(text).data
    for key in at[:-1]:
        holder = holder[key]
    del holder[at[-1]]
    return rewrite(text, data)


def changed_lines(before, after):
    lines = difflib.ndiff(before.splitlines(), after.splitlines())
    return [line for line in lines if line[0] in "+-"]


@pytest.mark.parametrize(
    ("at", "value", "line"),
    [
        (("name",), "It's", "name: 'It''s'   # the title"),
        (("nodes", "ask", "message"), "Bye", '  ask: {type: input, message: "Bye"}'),
        (("nodes", "ask", "name"), "a, b", '  ask: {type: input, message: "Hello", name: "a, b"}'),
        (("nodes", "solver", "max_steps"), 12, "    max_steps: 12      # a ceiling"),
        (("nodes", "solver", "type"), "007", '    type: "007"'),
        (("nodes", "solver", "tools"), ["clock", "x"], "    tools: [clock, x]"),
        (("nodes", "solver", "empty"), True, "    empty: true"),
        (("nodes", "notes", "text"), "First\n\nFinal\n", "      Final"),
        (("wires", 0), "ask -> notes", "  - ask -> notes  # first"),
    ],
)
def test_one_setting_changes_one_line(at, value, line):
    removed, added = sorted(changed_lines(COMMENTED, set_value(COMMENTED, at, value)), reverse=True)
    assert (removed[0], added) == ("-", f"+ {line}")


def test_new_values_follow_the_files_manner():
    text = "\ufeffa:\r\n    b: 1 # one\r\nlist:\r\n- 'x'"
    text = set_value(text, ("a", "b"), "two\nlines")
    text = set_value(text, ("a", "c", "d"), ["p q"])
    assert set_value(text, ("list",), ["x", "y"]) == (
        "\ufeffa:\r\n    b: |- # one\r\n        two\r\n        lines\r\n"
        "    c:\r\n        d:\r\n        - p q\r\nlist:\r\n- 'x'\r\n- 'y'"
    )


def test_removing_leaves_the_comments_of_others():
    assert changed_lines(COMMENTED, remove_value(COMMENTED, ("wires", 1))) == [
        "-   - solver -> notes"
    ]
    assert set_value(COMMENTED, ("wires",), []).endswith("wires: []\n  # between\n# The end\n")
    assert remove_value("# mine\na: 1\n", ("a",)) == "# mine\n"


def test_a_renamed_key_keeps_its_place_and_comments():
    data = parse(COMMENTED).data
    data["nodes"] = {"s" if key == "solver" else key: v for key, v in data["nodes"].items()}
    assert rewrite(COMMENTED, data) == COMMENTED.replace("  solver:", "  s:")


def test_a_file_of_comments_gains_its_first_key():
    assert set_value("# mine\n", ("a", "b"), 1) == "# mine\na:\n  b: 1\n"


def test_an_edit_never_travels_along_an_alias():
    data = parse(set_value(LINKED, ("base", "type"), "new")).data
    assert [data[key]["type"] for key in data] == ["new", "agent", "agent", "agent"]
    assert changed_lines(LINKED, set_value(LINKED, ("merged", "type"), "x")) == ["+   type: x"]


@pytest.mark.parametrize("text", ["a: [", "a: 1\na: 2\n", "- a\n", "a: text\n"])
def test_what_cannot_be_edited_is_refused(text):
    with pytest.raises(Refused):
        set_value(text, ("a", "b"), 1)


def test_saving_keeps_the_byte_order_mark(tmp_path):
    path = tmp_path / "a.yaml"
    path.write_bytes(b"\xef\xbb\xbfa: 1\r\n")
    save_text(path, set_value(read_text(path), ("a",), 2))
    assert path.read_bytes() == b"\xef\xbb\xbfa: 2\r\n"


PIECES = [
    *"ab -:#,[]{}'\"\n\n\t\\&*!|>?%é🙂\r\x85\u2028\x00",
    "true",
    "1",
    "null",
    ": ",
    "---",
    "word",
]


def any_value(dice, depth=0):
    match dice.randrange(7 if depth < 2 else 5):
        case 0:
            return dice.choice([None, True, False, 0, 1, -3, 1.0, 2.5e-7])
        case 5:
            return [any_value(dice, depth + 1) for _ in range(dice.randrange(3))]
        case 6:
            return {any_text(dice): any_value(dice, depth + 1) for _ in range(dice.randrange(3))}
    return any_text(dice)


def any_text(dice):
    return "".join(dice.choices(PIECES, k=dice.randrange(5)))


def disturb(dice, holder):
    keys = list(holder) if isinstance(holder, dict) else range(len(holder))
    key = dice.choice(keys) if keys else None
    if keys and isinstance(holder[key], dict | list) and dice.random() < 0.7:
        disturb(dice, holder[key])
    elif keys and dice.random() < 0.3:
        del holder[key]
    elif keys and dice.random() < 0.5:
        holder[key] = any_value(dice)
    elif isinstance(holder, list):
        holder.insert(dice.randint(0, len(holder)), any_value(dice))
    else:
        pairs = list(holder.items())
        pairs.insert(dice.randint(0, len(pairs)), (any_text(dice), any_value(dice)))
        holder.clear()
        holder.update(pairs)


@pytest.mark.parametrize(
    "start", [COMMENTED, COMMENTED.replace("\n", "\r\n"), LINKED, BRACKETS, JSON]
)
def test_any_edits_give_exactly_the_data_asked_for(start):
    for seed in range(120):
        dice, text = random.Random(seed), start
        for _ in range(4):
            data = parse(text).data or {}
            assert rewrite(text, data) == text
            for _ in range(dice.randint(1, 3)):
                disturb(dice, data)
            text = rewrite(text, data)
            read = json.loads(text) if start is JSON else parse(text).data or {}
            assert json.dumps(read, sort_keys=True) == json.dumps(data, sort_keys=True), seed
            assert text.startswith("# Héading") == start.startswith("# Héading")
            assert "\r\n" not in start or "\n" not in text.replace("\r\n", "")
