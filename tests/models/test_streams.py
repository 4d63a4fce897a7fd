"""Decoding: written streams, and recordings of real providers, however the bytes are split."""

import json
import random

import pytest

from plait.models import ModelError
from plait.models.failures import Failure
from plait.models.messages import Reasoning
from plait.models.protocols import load_protocol
from tests.kit.needs import shared
from tests.kit.scripted import raw
from tests.models.dialects import DIALECTS, piece
from tests.models.wire import APIS, ask, chunk, configure, sse, turn, written


def splits(data):
    yield [data]
    yield data.splitlines(keepends=True)
    yield [data[at : at + 1] for at in range(len(data))]
    cuts = sorted(random.Random(len(data)).sample(range(len(data)), len(data) // 200 + 1))
    yield [data[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]


def decode(api, pieces):
    decoder, error = load_protocol(api)[1]("test"), None
    try:
        for data in pieces:
            decoder.feed(data)
        decoder.close()
        decoder.reply()
    except Failure as failure:
        error = failure.detail
    message, streamed = decoder.message(), {"message": "", "reasoning": ""}
    decoder.flush(streamed.__setitem__)
    reasoning = "".join(part.text for part in message.parts if type(part) is Reasoning)
    assert streamed == {"message": message.text, "reasoning": reasoning}
    assert len({call.id for call in message.calls} - {""}) == len(message.calls)
    return {
        "text": message.text,
        "reasoning": reasoning,
        "tool_calls": [
            {"name": call.name, "arguments": json.loads(call.arguments or "{}")}
            for call in message.calls
        ],
        "input_tokens": decoder.usage and decoder.usage.input_tokens,
        "output_tokens": decoder.usage and decoder.usage.output_tokens,
        "error": error,
    }


@pytest.mark.parametrize("api", APIS)
def test_recordings_decode_however_they_are_split(api):
    recordings = sorted((shared("streams") / api).glob("*.sse"))
    assert recordings
    for recording in recordings:
        expected = json.loads(recording.with_suffix(".json").read_text())
        for pieces in splits(recording.read_bytes()):
            assert decode(api, pieces) == expected, recording.name


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize("api", APIS)
def test_written_streams_decode_however_they_are_split(api, line_end):
    calls = [("add", '{"a": 1}'), ("now", "")]
    data = b": hello\n\n" + b"".join(written(api, "Voilà", thought="Let me see", calls=calls))
    data = data.replace(b"\\u00e0", "à 🙂".encode()).replace(b"\n", line_end)
    for pieces in splits(data):
        assert decode(api, pieces) == {
            "text": "Voilà 🙂",
            "reasoning": "Let me see",
            "tool_calls": [
                {"name": "add", "arguments": {"a": 1}},
                {"name": "now", "arguments": {}},
            ],
            "input_tokens": 30,
            "output_tokens": 7,
            "error": None,
        }


@pytest.mark.parametrize("api", APIS)
def test_a_stream_cut_anywhere_before_its_finish_is_an_error(api):
    events = written(api, "A whole answer", calls=[("add", "{}")])
    finish = len(events) - (2 if api in ("openai-chat", "anthropic") else 1)
    data = b"".join(events[: finish + 1]).rstrip()
    for end in range(len(data)):
        assert decode_error(api, data[:end]).kind == "unavailable"


def decode_error(api, data):
    decoder = load_protocol(api)[1]("test")
    with pytest.raises(Failure) as caught:
        decoder.feed(data)
        decoder.close()
    return caught.value


def test_an_event_may_span_lines():
    data = b'data: {"choices": [\ndata: {"delta": {"content": "Hi"}}]}\n\ndata: [DONE]\n\n'
    assert all(decode("openai-chat", pieces)["text"] == "Hi" for pieces in splits(data))


@pytest.mark.parametrize(
    "event", ["{broken", '{"choices": 5}', '{"usage": {"prompt_tokens": -9}}', "[" * 100_000]
)
def test_an_unreadable_event_is_not_skipped(event):
    data = b"".join(sse(chunk(content="a"), event, chunk("stop")))
    assert "unreadable event" in decode_error("openai-chat", data).detail


@pytest.mark.parametrize("dialect", DIALECTS)
def test_each_call_is_assembled_once(dialect):
    calls = decode("openai-chat", sse(*DIALECTS[dialect], chunk("stop")))["tool_calls"]
    assert calls == [{"name": "f", "arguments": {"n": n}} for n in (1, 2)]


def test_braces_in_a_string_do_not_begin_another_call():
    halves = ['{"tex": "\\', '"{a}', "{b}", '{c}"}']
    events = [piece(0, None, "f", half) for half in halves * 2]
    calls = decode("openai-chat", sse(*events, chunk("stop")))["tool_calls"]
    assert calls == [{"name": "f", "arguments": {"tex": '"{a}{b}{c}'}}] * 2


def test_gemini_arguments_may_come_by_path():
    def call(**fields):
        return {"candidates": [{"content": {"parts": [{"functionCall": fields}]}}]}

    pieces = [
        {"jsonPath": "$.rows[0].name", "stringValue": "Ad"},
        {"jsonPath": "$.rows[0].name", "stringValue": "a"},
        {"jsonPath": "$.rows[1].size", "numberValue": 0},
        {"jsonPath": "$['is new']", "boolValue": False},
    ]
    end = {"candidates": [{"finishReason": "STOP"}]}
    events = sse(call(name="f"), *(call(partialArgs=[each]) for each in pieces), end)
    arguments = {"rows": [{"name": "Ada"}, {"size": 0}], "is new": False}
    assert decode("gemini", events)["tool_calls"] == [{"name": "f", "arguments": arguments}]


@pytest.mark.parametrize("api", APIS)
async def test_the_output_cap_and_refusals_are_told_apart_from_a_finish(home, model, api):
    configure(home, model.url, api)
    model.script(turn(api, "a"), turn(api, "a", end="length"), turn(api, "a", end="refusal"))
    whole = await ask()
    assert (whole.cut_off, whole.cached_tokens, whole.model) == (False, 20, "m")
    assert (await ask()).cut_off
    with pytest.raises(ModelError, match="refused to answer") as caught:
        await ask()
    assert not caught.value.retryable


async def test_pieces_that_arrive_together_are_passed_on_together(model):
    words = [chunk(content=f"{number} ") for number in range(20)]
    model.script(raw(b"".join(sse(chunk(reasoning="hm"), *words, chunk("stop")))))
    deltas = []
    reply = await ask(deltas=deltas)
    assert deltas == [("reasoning", "hm"), ("message", reply.message.text)]
    assert not reply.counted and reply.usage.cost_usd is None
