"""Whatever a server sends, and however it is split, gives one reply or one clear failure."""

import json
import re

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plait.models.failures import Failure
from plait.models.messages import Reply
from plait.models.protocols import load_protocol
from plait.models.protocols.decoder import MAX_EVENT_BYTES
from tests.models.wire import APIS, chunk, sse, written

NAMES = """
    error message code cost usage id name index type text delta arguments function content data
    refusal thinking reasoning reasoning_details summary extra_content finish_reason input args
    signature partialArgs jsonPath stringValue numberValue promptFeedback blockReason item output
"""
KEYS = st.sampled_from(NAMES.split())
LEAVES = [None, True, 0, 1, -1, 0.5, 10**400, "", "a", "{", "}", "$.a[0]", "$.a.b", "error", "stop"]
VALUES = st.recursive(
    st.sampled_from(LEAVES),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=5,
)
FRAMING = [b"\n", b"\r", b"\r\n", b"data:", b"error:", b":", b"[DONE]", b"\xef\xbb\xbf", b"\xff"]


def outcome(api, data, cuts=()):
    decoder = load_protocol(api)[1]("test")
    try:
        for start, end in zip([0, *cuts], [*cuts, None], strict=True):
            decoder.feed(data[start:end])
        decoder.close()
        stored = msgspec.json.encode(decoder.reply())
    except Failure as failure:
        return str(failure.blame("The model"))
    return msgspec.json.decode(re.sub(rb"call_\w{16}", b"made up", stored), type=Reply)


def objects_in(value):
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from objects_in(item)


@st.composite
def garbled(draw, api):
    """A sound stream with fields spoilt, events repeated, and stray bytes put in."""
    lines = written(api, "Answer", thought="Hm", calls=[("f", '{"a": 1}'), ("g", "")])
    for _ in range(draw(st.integers(0, 4))):
        at = draw(st.integers(0, len(lines) - 1))
        event = json.loads(lines[at][5:].replace(b"[DONE]", b"{}"))
        holder = draw(st.sampled_from(list(objects_in(event))))
        holder[draw(st.sampled_from([*holder, "error"]) | KEYS)] = draw(VALUES)
        lines.insert(draw(st.integers(0, len(lines))), *sse(event))
    for _ in range(draw(st.integers(0, 2))):
        at = draw(st.integers(0, len(lines) - 1))
        place = draw(st.sampled_from([0, -1]) | st.integers(0, len(lines[at])))
        lines[at] = lines[at][:place] + draw(st.sampled_from(FRAMING)) + lines[at][place:]
    return b"".join(lines)


@pytest.mark.parametrize("api", APIS)
@given(source=st.data())
def test_no_split_changes_what_a_garbled_stream_gives(api, source):
    data = source.draw(garbled(api))
    assert outcome(api, data) == outcome(api, data, range(len(data)))


@pytest.mark.parametrize("api", APIS[:3])
def test_what_follows_the_end_is_ignored(api):
    data = b"".join(written(api, "Whole") + written(api, "More"))
    assert outcome(api, data).message.text == "Whole"


@pytest.mark.parametrize("cost", [True, -1, 10**400, "1"], ids=["true", "negative", "huge", "text"])
def test_a_cost_that_is_no_sum_of_money_is_unknown(cost):
    data = b"".join(sse(chunk("stop") | {"usage": {"prompt_tokens": 1, "cost": cost}}))
    assert outcome("openai-chat", data).usage.cost_usd is None


@pytest.mark.parametrize("api", APIS)
def test_a_deeply_nested_error_is_still_a_failure(api):
    for depth in range(800, 1100):
        data = b'data: {"error": %b"x"%b}\n\n' % (b"[" * depth, b"]" * depth)
        assert outcome(api, data).startswith("The model is unavailable")


def test_a_line_may_be_huge_but_not_endless():
    [line] = sse(chunk("stop", content="a" * (MAX_EVENT_BYTES - 100)))
    cuts = range(0, len(line), 65_536)
    assert len(outcome("openai-chat", line, cuts).message.text) == MAX_EVENT_BYTES - 100
    assert "may be endless" in outcome("openai-chat", line.rstrip() + b" " * 100, cuts)


def test_signed_data_too_deep_for_the_journal_is_a_failure():
    details = [{"data": json.loads("[" * 500 + "]" * 500)}]
    data = b"".join(sse(chunk("stop", reasoning_details=details)))
    assert "nested too deeply" in outcome("openai-chat", data)
