"""What is sent: valid by the official SDKs' types, and right for each model."""

import itertools
import json

import jsonschema_rs
import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plait.models import ModelError
from plait.models.messages import (
    Attachment,
    Message,
    Text,
    ToolCall,
    ToolResult,
    ToolSpec,
)
from plait.models.protocols.schemas import strict, tool_parameters
from tests.kit.scripted import fail, raw
from tests.models import sdk_types
from tests.models.wire import APIS, SIGNATURE, ask, chunk, configure, sse, turn, user

MODEL_IDS = dict(
    zip(APIS, ["gpt-5.5", "gpt-6.2-sol", "claude-sonnet-5-6", "gemini-3.8-flash"], strict=True)
)
PICTURE = Attachment("image/png", b"picture", "a.png")
REPORT = Attachment("application/pdf", b"report", "b.pdf")
NOTES = Attachment("text/csv", b"x,y", "c.csv")
PLACE = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
REFERRING = {
    "type": "object",
    "properties": {"place": {"$ref": "#/$defs/Place", "description": "Where."}},
    "required": ["place"],
    "$defs": {"Place": PLACE},
}
WEATHER = ToolSpec("weather", "Forecast.", REFERRING)


@pytest.fixture
def send(home, model):
    """Makes one call and returns the body that the server got."""

    async def send(api, model_id=None, entry=None, **request):
        configure(home, model.url, api, model_id or MODEL_IDS[api], **entry or {})
        model.script(turn(api, "Done."))
        await ask(**request)
        return model.requests[-1].body

    return send


@pytest.fixture
def first_round(home, model):
    """A question, a reply with reasoning and two calls as a journal has it, and the results."""

    async def first_round(api, reply=None):
        configure(home, model.url, api, MODEL_IDS[api])
        calls = [("weather", '{"place": {"city": "Oslo"}}'), ("weather", "")]
        model.script(reply or turn(api, "Looking.", thought="Two calls", calls=calls))
        message = (await ask(tools=[WEATHER])).message
        message = msgspec.json.decode(msgspec.json.encode(message), type=Message)
        results = [
            ToolResult(call.id, call.name, "Rain", bool(n), () if n else (PICTURE, REPORT))
            for n, call in enumerate(message.calls)
        ]
        return [user("Weather?", PICTURE, REPORT, NOTES), message, Message("tool", tuple(results))]

    return first_round


@pytest.mark.parametrize(("before", "api"), list(itertools.product(APIS, APIS)))
async def test_a_full_request_is_valid_whichever_provider_began_it(send, first_round, before, api):
    body = await send(
        api,
        system="Be brief.",
        messages=await first_round(before),
        tools=[WEATHER],
        tools_off=True,
        temperature=0.5,
        max_tokens=5000,
        output_schema=REFERRING,
        reasoning_effort="high",
    )
    text = json.dumps(body)
    if before == api == "openai-chat":  # An addition by other servers, which the SDK lacks.
        assert body["messages"][2].pop("reasoning_content") == "Two calls"
    sdk_types.check(api, body)
    assert text.count("cGljdHVyZQ==") == text.count("cmVwb3J0") == 2
    assert "x,y" in text and "$ref" not in text and "Be brief." in text
    assert text.count('"city": {"type": "string"}') == 2
    assert '"none"' in text.lower() and '"high"' in text.lower() and "5000" in text
    assert (SIGNATURE in text) == (before == api != "openai-chat")
    assert before == api or "Two calls" not in text


@pytest.mark.parametrize("api", APIS)
async def test_a_bare_request_is_valid_and_sends_nothing_unset(send, api):
    body = await send(api, "unknown")
    sdk_types.check(api, body)
    for word in ("temperature", "tools", "system", "effort", "thinking", "cache", "schema"):
        assert word not in json.dumps(body).lower()
    assert body.get("max_tokens") == (4096 if api == "anthropic" else None)


@pytest.mark.parametrize("api", APIS)
async def test_the_sdk_check_can_fail(send, api):
    body = await send(api)
    (body.get("messages") or body.get("input") or body["contents"])[0]["stray"] = 1
    with pytest.raises((AssertionError, ValueError)):
        sdk_types.check(api, body)


@pytest.mark.parametrize(
    ("api", "path", "header"),
    [
        ("openai-chat", "/v1/chat/completions", ("Authorization", "Bearer the-key-1")),
        ("openai-responses", "/v1/responses", ("Authorization", "Bearer the-key-1")),
        ("anthropic", "/v1/messages", ("x-api-key", "the-key-1")),
        (
            "gemini",
            "/v1beta/models/m:streamGenerateContent?alt=sse",
            ("x-goog-api-key", "the-key-1"),
        ),
    ],
)
async def test_addresses_and_headers(send, model, monkeypatch, api, path, header):
    monkeypatch.setenv("KEY", "the-key-1")
    monkeypatch.setenv("GATE", "the-gate-1")
    await send(api, "m", {"api_key": "env:KEY", "headers": {"X-Team": "a", "X-Key": "env:GATE"}})
    seen = model.requests[0]
    assert seen.path == path
    assert {header, ("X-Team", "a"), ("X-Key", "the-gate-1")} <= seen.headers.items()


async def test_signed_and_redacted_thinking_go_back_unchanged_and_first(send, first_round):
    body = await send("anthropic", messages=await first_round("anthropic"), tools=[WEATHER])
    assert body["messages"][1]["content"][:2] == [
        {"type": "thinking", "thinking": "Two calls", "signature": SIGNATURE},
        {"type": "redacted_thinking", "data": "c2VhbGVk"},
    ]
    assert body["cache_control"] == {"type": "ephemeral"}


@pytest.mark.parametrize(
    ("before", "signature"),
    [("gemini", SIGNATURE), ("anthropic", "skip_thought_signature_validator")],
)
async def test_geminis_first_call_carries_a_signature(send, first_round, before, signature):
    parts = (await send("gemini", messages=await first_round(before)))["contents"][1]["parts"]
    assert [part.get("thoughtSignature") for part in parts] == [None, signature, None]
    assert parts[1]["functionCall"]["args"] == {"place": {"city": "Oslo"}}


async def test_openrouters_reasoning_goes_back_in_whole_blocks(send, first_round):
    block = {"type": "reasoning.text", "index": 0}
    pieces = [block | {"text": "A"}, block | {"text": "B"}, block | {"signature": "s"}]
    call = {"index": 0, "id": "a", "function": {"name": "weather"}}
    events = [
        *(chunk(reasoning_details=[each]) for each in pieces),
        chunk("stop", tool_calls=[call]),
    ]
    body = await send("openai-chat", messages=await first_round("openai-chat", raw(*sse(*events))))
    assert body["messages"][1]["reasoning_details"] == [block | {"text": "AB", "signature": "s"}]


@pytest.mark.parametrize("arguments", ["", "{", "[1]", "null", '{"a": NaN}', "{} {}"])
@pytest.mark.parametrize("api", APIS)
async def test_a_malformed_call_leaves_the_next_request_valid(send, api, arguments):
    call = ToolCall("functions.look up:0", "look up!", arguments)
    result = ToolResult(call.id, call.name, "", True)
    messages = [user("Hi"), Message("assistant", (Text(""), call)), Message("tool", (result,))]
    body = await send(api, messages=[*messages, Message("assistant", ()), user("Go on")])
    sdk_types.check(api, body)
    text = json.dumps(body)
    assert any(f in text for f in ('"arguments": "{}"', '"input": {}', '"args": {}'))
    assert "look up!" not in text and '"text": ""' not in text and "[]" not in text


async def test_anthropic_gets_distinct_ids_that_still_pair_up(send):
    call, result = ToolCall("f:0", "f", "{}"), ToolResult("f:0", "f", "ok")
    rounds = [Message("assistant", (call,)), Message("tool", (result,))] * 2
    sent = (await send("anthropic", messages=[user("Hi"), *rounds]))["messages"][1:]
    ids = [each["content"][0].get("id") or each["content"][0]["tool_use_id"] for each in sent]
    assert ids[0] == ids[1] != ids[2] == ids[3] and all(each.isalnum() for each in ids)


@pytest.mark.parametrize(
    ("api", "model_id", "entry", "is_sent"),
    [
        ("openai-responses", "gpt-4.1", {}, True),
        ("openai-responses", "gpt-6.2-sol", {}, False),
        ("openai-chat", "openai/o3", {}, False),
        ("openai-chat", "qwen3", {}, True),
        ("openai-chat", "qwen3", {"accepts_temperature": False}, False),
        ("openai-chat", "gpt-5.5", {"accepts_temperature": True}, True),
        ("anthropic", "claude-haiku-4-5", {}, True),
        ("anthropic", "claude-opus-4-7", {}, False),
        ("gemini", "gemini-2.5-flash", {}, True),
    ],
)
async def test_temperature_goes_only_to_models_that_take_it(send, api, model_id, entry, is_sent):
    body = await send(api, model_id, entry, temperature=0)
    assert ('"temperature": 0' in json.dumps(body)) == is_sent


@pytest.mark.parametrize("api", APIS)
async def test_the_cap_is_never_above_max_output(send, api):
    text = json.dumps(await send(api, entry={"max_output": 777}, max_tokens=9999))
    assert "777" in text and "9999" not in text


@pytest.mark.parametrize(
    ("model_id", "effort", "cap", "thinking"),
    [
        ("claude-haiku-4-5", "medium", 4000, {"type": "enabled", "budget_tokens": 3000}),
        ("claude-haiku-4-5", "medium", 1000, None),
        ("claude-haiku-5-5", "none", 1000, {"type": "disabled"}),
        ("claude-opus-5", "none", 1000, {"type": "disabled"}),
        ("claude-opus-5-5", "none", 1000, {"type": "adaptive", "display": "summarized"}),
    ],
)
async def test_anthropic_thinking_fits_the_model_and_the_cap(send, model_id, effort, cap, thinking):
    body = await send("anthropic", model_id, reasoning_effort=effort, max_tokens=cap)
    assert body.get("thinking") == thinking
    sdk_types.check("anthropic", body)


async def test_a_thinking_budget_does_not_begin_midway_through_a_turn(send, first_round):
    messages = await first_round("gemini")
    body = await send("anthropic", "claude-haiku-4-5", messages=messages, reasoning_effort="high")
    assert "thinking" not in body


async def test_an_unknown_server_enforces_a_schema_only_without_tools(send):
    request = {"output_schema": PLACE, "tools": [WEATHER]}
    assert "response_format" not in await send("openai-chat", "qwen3", **request)
    told = await send("openai-chat", "qwen3", {"structured_output": "always"}, **request)
    alone = await send("openai-chat", "qwen3", output_schema=PLACE)
    assert alone["response_format"] == told["response_format"]
    closed = PLACE | {"additionalProperties": False}
    assert alone["response_format"]["json_schema"] == {
        "name": "answer",
        "schema": closed,
        "strict": True,
    }


@pytest.mark.parametrize(
    "schema",
    [
        {"type": "object"},
        PLACE | {"additionalProperties": {"type": "integer"}},
        PLACE | {"required": []},
        PLACE | {"required": ["city", "other"]},
        {"type": "array"},
        {"type": "object", "properties": {"next": {"$ref": "#"}}, "required": ["next"]},
    ],
)
def test_a_schema_is_not_enforced_if_that_would_bar_valid_answers(schema):
    assert strict(schema) is None


def test_tool_schemas_become_plain_objects():
    tree = {
        "type": "object",
        "properties": {"kids": {"type": "array", "items": {"$ref": "#/$defs/T"}}},
    }
    odd = {"$ref": {"type": "string", "default": {"$ref": "kept"}}, "far": {"$ref": "other.json"}}
    schema = {"allOf": [{"$ref": "#/$defs/T"}, {"properties": odd, "required": ["far"]}]}
    plain = tool_parameters(schema | {"$defs": {"T": tree}})
    kids = {"type": "array", "items": {"type": "object"}}
    properties = {"kids": kids, "$ref": odd["$ref"], "far": {}}
    assert plain == {"type": "object", "properties": properties, "required": ["far"]}
    assert jsonschema_rs.is_valid(plain, {"far": 1, "kids": [{"kids": []}]})


KEYWORDS = st.sampled_from(["type", "properties", "required", "items", "anyOf", "allOf", "$ref"])
VALUES = st.sampled_from(["object", "array", "#", "#/items", "#/anyOf/0", True, None, 3])
ANYTHING = st.recursive(VALUES, lambda inner: st.lists(inner) | st.dictionaries(KEYWORDS, inner))


@given(st.dictionaries(KEYWORDS, ANYTHING))
def test_a_wrongly_written_schema_still_gives_a_tool(schema):
    assert tool_parameters(schema)["type"] == "object"
    assert isinstance(strict(schema), dict | None)


def test_references_that_multiply_stay_small():
    levels = {
        f"L{n}": {"properties": {side: {"$ref": f"#/$defs/L{n + 1}"} for side in "abcdefgh"}}
        for n in range(40)
    }
    assert len(json.dumps(tool_parameters({"$ref": "#/$defs/L0", "$defs": levels}))) < 200_000


@pytest.mark.parametrize(
    ("model_id", "wanted", "sent"),
    [
        ("qwen3", "medium", "medium"),
        ("gpt-6.1-terra", "none", "none"),
        ("gpt-6.2-sol", "none", "low"),
        ("gpt-5.5-pro", "low", "medium"),
        ("ft:gpt-4.1-mini-2025-04-14:acme::a1", "high", None),
        ("grok-4.7", "none", "low"),
        ("grok-4.20-reasoning", "high", None),
        ("mistral-medium-latest", "low", "high"),
        ("mistral-large-latest", "none", "low"),
        ("gemma-4-31b-it", "none", "minimal"),
    ],
)
async def test_an_effort_becomes_one_that_the_model_accepts(send, model_id, wanted, sent):
    body = await send("openai-chat", model_id, reasoning_effort=wanted)
    assert body.get("reasoning_effort") == sent


async def test_openais_caps_are_valid_on_any_server(send):
    assert (await send("openai-chat", "gpt-5.5", max_tokens=5))["max_completion_tokens"] == 5
    assert (await send("openai-responses", max_tokens=5))["max_output_tokens"] == 16


@pytest.mark.parametrize(
    ("api", "complaint", "given_up"),
    [
        ("anthropic", "The block is bound to a different conversation.", SIGNATURE),
        ("anthropic", "The compiled grammar is too large.", "json_schema"),
        ("openai-responses", "You must be verified to generate reasoning summaries.", '"auto"}'),
    ],
)
async def test_a_rejected_extra_is_given_up_once(model, first_round, api, complaint, given_up):
    question, reply, _ = await first_round(api)
    results = Message("tool", tuple(ToolResult(c.id, c.name, "Rain") for c in reply.calls))
    request = {"output_schema": PLACE, "reasoning_effort": "high"}
    request["messages"] = [user(question.text), reply, results]
    model.script(fail(400, complaint), turn(api, "Done."))
    assert (await ask(**request)).message.text == "Done."
    assert [given_up in json.dumps(seen.body) for seen in model.requests[1:]] == [True, False]
    model.respond = lambda _: fail(400, complaint)
    with pytest.raises(ModelError, match=complaint):
        await ask(**request)
    assert len(model.requests) == 5
