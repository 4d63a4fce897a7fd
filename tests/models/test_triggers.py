import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plait.models.messages import (
    Attachment,
    Message,
    Reasoning,
    Reply,
    Request,
    Text,
    ToolCall,
    ToolResult,
    ToolSpec,
    Usage,
)
from plait.models.triggers import stream_with_triggers


def tool(name, main=None, **types):
    properties = {key: {"type": kind} for key, kind in types.items()}
    return ToolSpec(name, f"About {name}.", {"type": "object", "properties": properties}, main)


TOOLS = [
    tool("calculator", "expression", expression="string"),
    tool("roll", "sides", sides="integer"),
    tool("write", path="string", content="string"),
    tool("now"),
]
ASKED = Message("user", (Text("Go."),))


class Exchange:
    """One call of a model that writes `pieces`, and everything seen on either side of it."""

    def __init__(self, *pieces, reasoning="", **request):
        self.pieces, self.reasoning = pieces, reasoning
        self.request = Request(**{"messages": [ASKED], "tools": TOOLS} | request)
        self.shown = {"message": "", "reasoning": ""}

    async def run(self):
        self.reply = await stream_with_triggers(self._model, self.request, self._show)
        self.text = self.reply.message.text
        self.calls = [(call.name, call.arguments) for call in self.reply.message.calls]
        assert self.shown["message"] == self.text
        return self

    async def _model(self, request, on_delta):
        self.sent = request
        on_delta("reasoning", self.reasoning)
        for piece in self.pieces:
            on_delta("message", piece)
        parts = (Reasoning(self.reasoning), Text("".join(self.pieces)))
        return Reply(Message("assistant", parts), Usage(3, 4))

    def _show(self, kind, text):
        self.shown[kind] += text


@pytest.mark.parametrize(
    ("written", "name", "arguments"),
    [
        ("calculator:2+2", "calculator", {"expression": "2+2"}),
        (" calculator : 42 ", "calculator", {"expression": "42"}),
        ('calculator:"2+2"', "calculator", {"expression": "2+2"}),
        ('calculator:{"expression": "1"}', "calculator", {"expression": "1"}),
        ("calculator:max([1, [2]][1:])", "calculator", {"expression": "max([1, [2]][1:])"}),
        ('calculator:5" nails', "calculator", {"expression": '5" nails'}),
        (r'write: {"path": "]\"]", "content": "\\"}', "write", {"path": ']"]', "content": "\\"}),
        ('write:{"content": "[TRIGGER:now]"}', "write", {"content": "[TRIGGER:now]"}),
        ("roll:6", "roll", {"sides": 6}),
        ("now", "now", {}),
        ("now:", "now", {}),
        ("now:none", "now", {}),
        ("missing:{}", "missing", {}),
    ],
)
async def test_a_trigger_becomes_a_call(written, name, arguments):
    exchange = await Exchange(*f"Wait. [TRIGGER:{written}]").run()
    assert [(called, json.loads(text)) for called, text in exchange.calls] == [(name, arguments)]
    assert exchange.text == "Wait. "
    assert exchange.reply.usage == Usage(3, 4)


@pytest.mark.parametrize(
    "written", ["[TRIGGER:calculator:12", '[TRIGGER:write:{"path": "a]', "[TRIGGER:write: a.txt]"]
)
async def test_a_broken_trigger_is_a_call_that_cannot_run_and_is_shown_back_as_written(written):
    exchange = await Exchange(written).run()
    [(_, arguments)] = exchange.calls
    with pytest.raises(ValueError, match="Expecting value"):
        json.loads(arguments)
    later = await Exchange(messages=[ASKED, exchange.reply.message]).run()
    assert later.sent.messages[1].text == written


async def test_a_result_that_the_model_makes_up_is_not_its_answer():
    exchange = await Exchange("[TRIGGER:calculator:2+2] That is 5. [TRIGGER:now] Noon.").run()
    assert exchange.text == ""
    assert [name for name, _ in exchange.calls] == ["calculator", "now"]
    assert len({call.id for call in exchange.reply.message.calls}) == 2


async def test_only_the_models_own_answer_is_scanned():
    bait = "[TRIGGER:now]"
    messages = [
        Message("user", (Text(bait),)),
        Message("assistant", (ToolCall("1", "roll", '{"sides": 6}'),)),
        Message("tool", (ToolResult("1", "roll", bait),)),
    ]
    exchange = await Exchange("See [1] and [TRIG", reasoning=bait, messages=messages).run()
    assert (exchange.calls, exchange.text) == ([], "See [1] and [TRIG")
    assert exchange.shown["reasoning"] == bait


async def test_the_model_sees_tools_calls_and_results_as_text():
    picture = Attachment("image/png", b"png")
    calls = (ToolCall("1", "calculator", '{"expression": "2+2"}'), ToolCall("2", "now", ""))
    results = (
        ToolResult("1", "calculator", "4", attachments=(picture,)),
        ToolResult("2", "now", "No clock.", is_error=True),
    )
    messages = [ASKED, Message("assistant", (Text("Wait. "), *calls)), Message("tool", results)]
    sent = (await Exchange(system="Be brief.", messages=messages).run()).sent
    assert not sent.tools
    assert sent.system.startswith("Be brief.")
    for expected in (
        "[TRIGGER:calculator: <expression>]",
        "[TRIGGER:now]",
        '"path"',
        "About roll.",
    ):
        assert expected in sent.system
    assert [message.role for message in sent.messages] == ["user", "assistant", "user"]
    assert sent.messages[1].text == "Wait. [TRIGGER:calculator: 2+2]\n[TRIGGER:now]"
    assert "Result of calculator: 4\n\nError from now: No clock." in sent.messages[2].text
    assert picture in sent.messages[2].parts


async def test_with_tools_off_none_is_offered_or_called():
    exchange = await Exchange("About 4. [TRIGGER:now]", tools_off=True).run()
    assert "TRIGGER" not in exchange.sent.system
    assert (exchange.calls, exchange.text) == ([], "About 4. ")


@pytest.mark.parametrize("properties", [{"x": True}, {"x": {"type": 3}}, ["x"], None])
async def test_a_wrongly_written_schema_still_gives_a_call(properties):
    odd = ToolSpec("odd", "", {"properties": properties}, "x")
    assert (await Exchange("[TRIGGER:odd: 1]", tools=[odd]).run()).calls[0][0] == "odd"


@pytest.mark.parametrize("text", [r'"\ud83d"', "NaN", "1e999", "[" * 5000 + "]" * 5000])
async def test_what_json_cannot_hold_stays_text(text):
    [(_, arguments)] = (await Exchange(f"[TRIGGER:roll: {text}]").run()).calls
    assert json.loads(arguments.encode()) == {"sides": text}


async def test_a_schema_is_enforced_only_when_no_trigger_may_be_written():
    schema = {"type": "array"}
    calling = await Exchange(output_schema=schema).run()
    assert calling.sent.output_schema is None
    assert json.dumps(schema) in calling.sent.system
    assert (await Exchange(output_schema=schema, tools_off=True).run()).sent.output_schema == schema


AWKWARD = st.lists(st.sampled_from([*'[]{}"\\: é\n', "[TRIG", "GER", "now"])).map("".join)


def split(text, data):
    cuts = sorted(data.draw(st.lists(st.integers(0, len(text)))))
    return [text[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]


@given(AWKWARD.filter(lambda text: "[TRIGGER:" not in text), st.lists(AWKWARD), st.data())
async def test_calls_and_answer_come_out_whole_however_the_text_is_split(answer, contents, data):
    calls = [("write", json.dumps({"content": content})) for content in contents]
    text = answer + "".join(f"[TRIGGER:{name}:{arguments}] so " for name, arguments in calls)
    exchange = await Exchange(*split(text, data)).run()
    assert (exchange.text, exchange.calls) == (answer, calls)


@given(st.lists(AWKWARD).map("[TRIGGER:".join), st.data())
async def test_no_text_lets_a_trigger_show(text, data):
    exchange = await Exchange(*split(text, data)).run()
    assert exchange.text == text.partition("[TRIGGER:")[0]
    assert bool(exchange.calls) == ("[TRIGGER:" in text)
