"""Reasoning that a model writes among its text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import plait
from plait.models.messages import Message, Reasoning, Reply, Text
from plait.models.think_tags import ThinkTags
from tests.kit.scripted import say
from tests.models.wire import ask, configure


def divide(text, cuts=(), anywhere=False, prefilled=None, cut_off=False):
    """The reply's reasoning and answer, and then the same as they were streamed."""
    heard = {"reasoning": "", "message": ""}

    def hear(kind, piece):
        heard[kind] += piece

    tags = ThinkTags(hear, anywhere, prefilled)
    for start, end in zip([0, *sorted(cuts)], [*sorted(cuts), None], strict=True):
        tags.feed("message", text[start:end])
    message = tags.finish(Reply(Message("assistant", (Text(text),)), cut_off=cut_off)).message
    thought = "".join(part.text for part in message.parts if type(part) is Reasoning)
    return (thought, message.text), tuple(heard.values())


CUTS = st.sets(st.integers(0, 45))
TAGGED = [
    ("<think>a < b</think>\n\nSo <b>yes</b> <", {}, "a < b", "So <b>yes</b> <"),
    ("\n<think>only thought</thi", {}, "only thought</thi", ""),
    ("  Use a <think> tag.", {}, "", "  Use a <think> tag."),
    ("<thinker>", {}, "", "<thinker>"),
    ("<think>x</think>A <think> tag", {}, "x", "A <think> tag"),
    ("One <think>x</think>two <think>y</think>", {"anywhere": True}, "xy", "One two "),
    (" \n", {}, "", " \n"),
    ("private\n</think>\n\nAnswer", {"prefilled": True}, "private\n", "Answer"),
    ("\n</think>Answer", {"prefilled": True}, "", "Answer"),
    ("<think>private</think>Answer", {"prefilled": True}, "private", "Answer"),
    ("Let me see", {"prefilled": True, "cut_off": True}, "Let me see", ""),
    ("a</think>b", {"prefilled": False}, "", "a</think>b"),
    ("Cut at the </think> tag.", {}, "", "Cut at the </think> tag."),
    ('Use split("</think>")', {}, "", 'Use split("</think>")'),
    ("```\nhm\n</think>\n```", {}, "", "```\nhm\n</think>\n```"),
    ('{"log": "a</think>b"}', {}, "", '{"log": "a</think>b"}'),
]


@pytest.mark.parametrize(("text", "options", "thought", "answer"), TAGGED)
def test_tags_divide_a_reply_as_it_streams(text, options, thought, answer):
    for cuts in ((), range(len(text))):
        assert divide(text, cuts, **options) == ((thought, answer),) * 2


def test_a_reply_that_was_expected_to_reason_and_did_not_is_still_the_answer():
    kept, heard = divide(" Just this <", range(12), prefilled=True)
    assert kept == ("", " Just this <") and heard[1] == " Just this <"


PIECES = st.sampled_from(["<think>", "</think>", "<", "</", "think>", " ", "\n", "a", "`"])


@given(st.lists(PIECES).map("".join), CUTS, st.booleans(), st.none() | st.booleans(), st.booleans())
def test_no_split_changes_the_result(text, cuts, anywhere, prefilled, cut_off):
    kept, heard = divide(text, cuts, anywhere, prefilled, cut_off)
    assert (kept, heard) == divide(text, (), anywhere, prefilled, cut_off)
    assert prefilled is None or kept[1] == heard[1]


def test_a_lone_closing_tag_keeps_reasoning_out_of_the_answer_and_the_history(model):
    model.script("private</think>Answer", "Fine.")
    agent = plait.agent()
    assert agent.run("One", session="s").text == "Answer"
    assert agent.run("Two", session="s").text == "Fine."
    assert "private" not in str(model.requests[1].body)


@pytest.mark.parametrize(
    ("model_id", "entry", "earlier"),
    [
        ("Qwen/Qwen3-4B-Thinking-2507", {}, 0),
        ("mine", {"prefills_think": True}, 0),
        ("mine", {}, 1),
    ],
)
async def test_once_that_is_known_reasoning_does_not_stream_as_answer(
    home, model, model_id, entry, earlier
):
    configure(home, model.url, model_id=model_id, **entry)
    model.respond = lambda _: "It is private.</think>Answer"
    for _ in range(earlier):
        await ask()
    await ask(deltas=(deltas := []))
    assert [text for kind, text in deltas if kind == "message"] == ["Answer"]
    model.script(say("Parsed by the server", reasoning="Hm"))
    await ask(deltas=(deltas := []))
    assert [text for kind, text in deltas if kind == "reasoning"] == ["Hm"]


@pytest.mark.parametrize(
    ("reasoning_format", "answer", "thought"),
    [
        ("auto", "Yes", "fieldtag"),
        ("think_tags", "Yes", "fieldtag"),
        ("reasoning_content", "<think>tag</think>Yes", "field"),
        ("none", "<think>tag</think>Yes", ""),
    ],
)
async def test_reasoning_formats(model, reasoning_format, answer, thought):
    model.script(say("<think>tag</think>Yes", reasoning="field"))
    deltas = []
    reply = await ask(deltas=deltas, reasoning_format=reasoning_format)
    assert reply.message.text == answer
    assert "".join(text for kind, text in deltas if kind == "reasoning") == thought
