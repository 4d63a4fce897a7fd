import json

import jsonschema_rs
import pytest
from hypothesis import given
from hypothesis import strategies as st

import plait
from plait.support.yaml import dump, parse
from tests.kit.needs import ROOT

CLEAN = """\
plait: 1
nodes:
  ask: {type: input, message: no}
  on: {type: map, nodes: [t], on_error: skip, concurrency: 2}
  t: {type: template, text: "{{input}} 😀"}
wires:
  - ask -> on
"""


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("type: map", "type: Map").replace("skip", "SKIP"),
        CLEAN.replace(" -> ", "->"),
        CLEAN.replace("->", "→"),
        CLEAN.replace("[t]", "t").replace("2}", "'2'}").replace("  - ask", "  ask"),
        f"%YAML 1.2\n---\n{CLEAN}---\n",
        json.dumps(parse(CLEAN).data, indent="\t"),
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(text, tmp_path):
    (tmp_path / "flow.yaml").write_bytes(text.encode())
    assert plait.load(tmp_path / "flow.yaml").run().text == "no 😀"


@pytest.mark.parametrize("typed", ["007", "1.10", "True", "1e3", "2027-01-02", "12:30", ".inf"])
def test_text_that_looks_like_something_else_stays_as_typed(write, typed):
    flow = write(f"plait: 1\nnodes:\n  ask:\n    type: input\n    message: {typed}\n")
    assert plait.load(flow).run().text == typed


def test_anchors_share_settings(write):
    text = """
        plait: 1
        nodes:
          ask: {type: input, message: x}
          a: &base {type: template, text: 01}
          b: {<<: *base, name: B}
        wires: [ask -> a, ask -> b]
    """
    assert plait.load(write(text)).run().text == "01\n\n01"


def refusal(path):
    with pytest.raises(plait.Refused) as refused:
        plait.load(path)
    return [str(problem) for problem in refused.value.problems]


def test_every_mistake_is_reported_at_once_with_its_line_and_remedy(write):
    flow = write("""
        plait: 1
        nmae: Typos
        nodes:
          ask: {type: input, message: Hello, big world}
          a:
            type: agent
            promt: Hi
            max_steps: 0
            temperature: hot
            tools: [calculater]
            tool_protocol: magic
            max_tokens: 5
            max_tokens: 6
          b: {type: agnet}
        wires:
          - ask -> a -> c
          - a => b
    """)
    assert refusal(flow) == [
        "flow.yaml:2: There is no setting 'nmae'. Did you mean 'name'?",
        "flow.yaml:4: ask: There is no setting 'big world'. "
        "Inside { }, put text that holds a comma in quotes.",
        "flow.yaml:7: a: There is no setting 'promt'. Did you mean 'prompt'?",
        "flow.yaml:8: a: 'max_steps' is out of range: 0. It must be at least 1.",
        "flow.yaml:9: a: 'temperature' must be a number, but it is 'hot'. Write a number.",
        "flow.yaml:10: a: Nothing provides the tool 'calculater'. Did you mean 'calculator'?",
        "flow.yaml:11: a: 'tool_protocol' cannot be 'magic'. Choose from: auto, native, triggers.",
        "flow.yaml:13: 'max_tokens' is repeated; it is also on line 12. "
        "Remove or rename one of them.",
        "flow.yaml:14: b: There is no node type 'agnet'. Did you mean 'agent'?",
        "flow.yaml:16: The wire names 'c', which is not a node. Choose from: ask, a, b.",
        "flow.yaml:17: 'a => b' is not a wire. "
        "Write 'a -> b' or 'a.port -> b.port', one chain to a line.",
    ]


BOMB = "plait: 1\na0: &a0 [x, x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]\n" for n in range(1, 12)
)
UNREADABLE = {
    "This is not a flow": b"",
    "not a flow": b"- a\n- b\n",
    "format 2": b"plait: 2\nfuture: true\n",
    ":3: This is not valid YAML": b"plait: 1\nnodes:\n\task: {type: input}\n",
    ":2: This is not valid YAML": b'plait: 1\nname: "open\nnodes: {}\n',
    "no-break space": "plait:\xa01\nnodes: {}\n".encode(),
    "Remove the ```": b"```yaml\nplait: 1\n```\n",
    "A key must be text": b"plait: 1\nname: {{input}}\n",
    "is not supported": b"plait: 1\nname: !!python/name:os.getcwd x\n",
    ":2: The file is not UTF-8": "plait: 1\nname: café\n".encode("cp1252"),
    "Save it as UTF-8": "plait: 1\n".encode("utf-16"),
    "control character": b"plait: 1\nname: \x00\n",
    "second document": b"plait: 1\n---\nplait: 1\n",
    "over 10 MB.": b"#" * 10_000_001,
    "aliases expanded": BOMB.encode(),
    "has no anchor": b"plait: 1\nname: &a [*a]\n",
    "over 32 levels": b"plait: 1\nname: " + b"[" * 40 + b"]" * 40,
    "32 levels": b"plait: 1\nname: " + b"[" * 100_000,
    "over 200,000 wires": b"plait: 1\nnodes: {}\nwires: [a" + b"->b" * 200_001 + b"]",
    "over 20,000 nodes": b"plait: 1\nnodes:\n" + b"".join(b" n%d:\n" % n for n in range(20_001)),
}


@pytest.mark.parametrize("cause", UNREADABLE)
def test_a_file_that_cannot_be_read_gets_one_clear_refusal(cause, tmp_path):
    (tmp_path / "flow.yaml").write_bytes(UNREADABLE[cause])
    [problem] = refusal(tmp_path / "flow.yaml")
    assert cause in problem


@pytest.mark.parametrize(
    "mistakes",
    [
        "".join(f"key{n}: 1\n" for n in range(2000)),
        "name: a\n" * 2000,
        f"wires: [a{' -> a' * 2000}]",
    ],
    ids=["unknown", "repeated", "wires"],
)
def test_a_file_of_nothing_but_mistakes_is_cut_short(mistakes, write):
    assert len(refusal(write(f"plait: 1\nnodes: {{a: {{type: input}}}}\n{mistakes}"))) == 501


def test_text_that_a_hash_cuts_short_gets_a_warning(write):
    flow = """
        plait: 1
        nodes:
          ask:
            type: input  # A comment.
            name: "Order #12"
            description: |
              Order #12
            message: Café order #12 is late
    """
    [warning] = plait.load(write(flow)).check().warnings
    assert (warning.line, warning.message) == (8, "The text ends at ' #', which starts a comment.")


def test_text_that_a_comma_cuts_short_is_refused_with_the_remedy(write):
    [problem] = refusal(write("plait: 1\nnodes: {ask: {type: input, message: Hello, world}}"))
    assert "holds a comma in quotes" in problem


def test_the_schema_accepts_the_examples_and_rejects_a_typo(cli):
    schema = jsonschema_rs.validator_for(json.loads(cli("schema").stdout))
    examples = [parse(path.read_text()).data for path in (ROOT / "examples").glob("*.yaml")]
    assert examples
    for example in examples:
        schema.validate(example)
    assert not schema.is_valid({"plait": 1, "nodes": {"a": {"type": "agent", "promt": ""}}})


scalars = st.text() | st.sampled_from(["no", "1e3", "0o7", "~", "a: b", " x", "a\n b\n\n"])
json_values = st.recursive(
    scalars
    | st.none()
    | st.booleans()
    | st.integers()
    | st.floats(-1e30, 1e30, width=64).map(lambda number: round(number, 9)),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(scalars, inner, max_size=3),
    max_leaves=8,
)


@given(json_values)
def test_what_is_written_reads_back_the_same(value):
    assert parse(dump({"value": value})).data == {"value": value}


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ("nodes:\n- {id: ask, type: input}", "with no dash"),
        ("nodes: {ask: {type: input}}\nedges: []", "wires"),
        ("nodes:\n\xa0\xa0ask: {type: input}", "no-break space"),
        ("nodes: {ask: {type: input}, a: {type: llm}}", "`plait nodes` lists them all."),
        ("nodes: {ask: {type: input}, a: {type: agent, max_iterations: 3}}", "max_steps"),
        ("nodes: {ask: {type: input}, a: {type: agent, system_prompt: Hi}}", "mean 'prompt'?"),
        ("nodes: {ask: {type: input}, a: {type: agent, character: Al}}", "{identity: …,"),
    ],
)
def test_a_habit_from_elsewhere_gets_a_remedy_that_works(write, text, remedy):
    assert remedy in refusal(write(f"plait: 1\n{text}"))[-1]
