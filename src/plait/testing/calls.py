"""A step as a kept test holds it. These names are the file's format, whatever the engine's are."""

from typing import Any

import msgspec
from msgspec import Raw, Struct, structs

from plait.agents.leg import Leg
from plait.engine import ToolOutput
from plait.engine.journal import Step, encode
from plait.engine.outcome import Decision, Reason
from plait.engine.playback import RAISED, Asked, Raised
from plait.models.messages import Attachment, Json, Message, Part, Reply, Text, ToolCall, Usage
from plait.support.jsontext import NotJson, decode
from plait.testing.requests import RequestView
from plait.testing.turns import Row, attachment_name, messages_of, rows_of

_QUESTION = ("sent", "tool", "arguments", "asked", "given")


class Wish(Struct, omit_defaults=True):
    """A tool call that a model asks for."""

    tool: str
    arguments: Json | str = {}
    """Text, if the model wrote something other than a JSON object."""


class Call(Struct, kw_only=True, omit_defaults=True):
    at: str

    # A model call.
    sent: Json | None = None
    reply: str = ""
    tool_calls: list[Wish] = []
    cut_off: Reason | None = None
    budget: float | None = None
    answered_by: str = ""
    tokens: list[int] = []
    cost_usd: float | None = None

    # A tool call.
    tool: str | None = None
    arguments: Json = {}
    result: str = ""
    error: str | None = None
    attachments: list[str] = []

    # A question for a person.
    asked: Json | None = None
    approved: bool | None = None
    text: str | None = None

    # A session's earlier turns.
    history: list[list[Row]] | None = None
    turns_that_fit: int | None = None

    # Any other step.
    given: Any = None
    value: Any = None

    # A step of any kind that gave no answer.
    fails: str | None = None
    limit: Reason | None = None
    unfinished: bool = False

    @property
    def question(self) -> Json:
        """What the flow sends. The rest is what it is answered."""
        names = [name for name in _QUESTION if self.tool is not None or name != "arguments"]
        return {name: value for name in names if (value := getattr(self, name)) is not None}

    def as_step(self) -> Step:
        if self.fails is not None or self.limit:
            raised = Raised(self.fails or "", self.limit)
            return Step(self.at + RAISED, "", "done", Raw(encode(raised)))
        return Step(self.at, "", "done", Raw(encode(self._answer())))

    def _answer(self) -> Any:
        if self.sent is not None:
            tokens_in, tokens_out, *_ = *self.tokens, 0, 0
            usage = Usage(tokens_in, tokens_out, self.cost_usd)
            reply = Reply(self._message(), usage, cut_off=bool(self.cut_off))
            reply.model = self.answered_by
            return Leg(reply, 0, self.cut_off, self.budget)
        if self.tool is not None:
            files = tuple(Attachment("", b"", name) for name in self.attachments)
            failed = self.error is not None
            return ToolOutput(self.error or self.result, failed, files)
        if self.history is not None:
            return [messages_of(turn, str(number)) for number, turn in enumerate(self.history)]
        if self.turns_that_fit is not None:
            return self.turns_that_fit
        return self.value if self.asked is None else Decision(bool(self.approved), self.text)

    def _message(self) -> Message:
        parts: list[Part] = [Text(self.reply)] if self.reply else []
        for place, wish in enumerate(self.tool_calls, 1):
            text = wish.arguments
            text = text if isinstance(text, str) else encode(text).decode()
            parts.append(ToolCall(f"call_{place}", wish.tool, text))
        return Message("assistant", tuple(parts))


def with_question(call: Call, asked: Asked, view: RequestView) -> Call:
    """`call`, with what the flow sends at this step in place of what it sent before."""
    given = msgspec.json.decode(encode(asked.given))
    call = structs.replace(call, sent=None, tool=None, arguments={}, asked=None, given=None)
    if asked.kind is Leg:
        call.sent = view.of(asked.key, given)
    elif asked.kind is ToolOutput:
        call.tool, call.arguments = given
    elif asked.kind is Decision:
        call.asked = {"tool": given[0], **given[1]} if given[0] else given[1]
    elif not _is_window(asked):  # The leg after it shows any change more plainly.
        call.given = given
    return call


def answer_of(asked: Asked) -> Call:
    """What a journal holds for this step, without what only a provider or a clock would want."""
    call, step = Call(at=asked.key), asked.step
    if step is None:
        call.unfinished = True
    elif step.key.endswith(RAISED):
        raised = msgspec.json.decode(step.result, type=Raised)
        call.fails, call.limit = None if raised.limit else raised.error, raised.limit
    elif asked.kind is Leg:
        _take_reply(call, msgspec.json.decode(step.result, type=Leg))
    elif asked.kind is ToolOutput:
        output = msgspec.json.decode(step.result, type=ToolOutput)
        call.tool = asked.given[0]
        call.result, call.error = ("", output.text) if output.is_error else (output.text, None)
        call.attachments = [attachment_name(msgspec.to_builtins(f)) for f in output.attachments]
    elif asked.kind is Decision:
        decision = msgspec.json.decode(step.result, type=Decision)
        call.asked, call.approved, call.text = {}, decision.approved, decision.text
    elif asked.kind == list[list[Message]]:
        turns = msgspec.json.decode(step.result)
        call.history = [[row for message in turn for row in rows_of(message)] for turn in turns]
    elif _is_window(asked):
        call.turns_that_fit = msgspec.json.decode(step.result)
    else:
        call.value = msgspec.json.decode(step.result)
        if asked.key.endswith("/steps"):
            call.value = [row | {"seconds": 0} if "seconds" in row else row for row in call.value]
    return call


def _is_window(asked: Asked) -> bool:
    return asked.kind is int and asked.key.endswith("/window")


def _take_reply(call: Call, leg: Leg) -> None:
    reply, usage = leg.reply, leg.reply.usage
    call.sent, call.reply, call.answered_by = {}, reply.message.text, reply.model
    call.tool_calls = [Wish(each.name, _as_data(each.arguments)) for each in reply.message.calls]
    call.tokens, call.cost_usd = [usage.input_tokens, usage.output_tokens], usage.cost_usd
    if reply.cut_off:
        call.cut_off, call.budget = leg.capped_by or "max_tokens", leg.budget


def _as_data(arguments: str) -> Json | str:
    try:
        data = decode(arguments or "{}")
    except NotJson:
        return arguments
    return data if isinstance(data, dict) else arguments
