"""An agent's tools, under names that every provider accepts."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec import Struct, structs

from plait.engine import BadArguments, Call, Context, Tool, ToolOutput
from plait.engine.calls import call_tool
from plait.engine.data import as_text
from plait.engine.events import ToolEnd, ToolStart
from plait.engine.journal import fingerprint
from plait.models.messages import Json, Message, ToolCall, ToolResult, ToolSpec
from plait.support.errors import PlaitError, shorten
from plait.support.jsontext import NotJson, decode

if TYPE_CHECKING:
    from plait.agents.node import Agent

_VALID_NAME = re.compile(r"[a-zA-Z_][a-zA-Z0-9_-]{0,63}")
_MOST_CALLS_AT_ONCE = 64


async def _acknowledge(call: Call) -> str:
    return "Stopped."


STOP_FEEDBACK = Tool(
    spec=ToolSpec(
        "stop_feedback",
        "Call this when the work is good enough and needs no more feedback.",
        {"type": "object", "properties": {"reason": {"type": "string"}}, "required": ["reason"]},
        "reason",
    ),
    run=_acknowledge,
)


class Activity(Struct):
    leg: int
    tool: str
    arguments: Json
    output: ToolOutput


class Toolbox:
    def __init__(self, ctx: Context, tools: Sequence[Tool]) -> None:
        self._ctx = ctx
        self._tools: dict[str, Tool] = {}
        for tool in tools:
            name = self._free_name(tool.spec.name)
            if name != tool.spec.name:
                tool = structs.replace(tool, spec=structs.replace(tool.spec, name=name))
            self._tools[name] = tool
        self.specs = [tool.spec for tool in self._tools.values()]
        self.activity: list[Activity] = []
        self.stop_reason: str | None = None

    @classmethod
    async def gather(cls, ctx: Context, agent: "Agent") -> "Toolbox":
        tools = [STOP_FEEDBACK] if agent.can_stop_feedback else []
        for name in dict.fromkeys(agent.tools):
            tools += await ctx.graph.node(name).offer(ctx, name)
        return cls(ctx, tools)

    def only_stops(self, calls: list[ToolCall]) -> bool:
        return all(self._tools.get(call.name) is STOP_FEEDBACK for call in calls)

    async def run(self, leg: int, calls: list[ToolCall]) -> Message:
        """Run one reply's calls together. Their results keep the calls' order."""
        numbered = [(leg, place, call) for place, call in enumerate(calls, 1)]
        done = await self._ctx.together(numbered, self._run_one, _MOST_CALLS_AT_ONCE)
        self.activity += done
        results = [
            ToolResult(call.id, call.name, out.text, out.is_error, out.attachments)
            for call, out in zip(calls, [each.output for each in done], strict=True)
        ]
        return Message("tool", tuple(results))

    async def _run_one(self, numbered: tuple[int, int, ToolCall]) -> Activity:
        leg, place, call = numbered
        ctx, key = self._ctx, f"tool/{leg}/{place}"
        arguments: Json = {}
        try:
            tool, arguments = self._find(call), _read_arguments(call)
            output = await call_tool(ctx, key, tool, arguments)
            if tool is STOP_FEEDBACK:
                self.stop_reason = as_text(arguments.get("reason", ""))
        except BadArguments as error:
            output = ToolOutput(f"{error} Correct the call and try again.", is_error=True)
            ctx.mark(ToolStart(f"{ctx.path}/{key}", call.name, arguments))
            ctx.mark(ToolEnd(f"{ctx.path}/{key}", call.name, arguments, 0.0, error=str(error)))
        return Activity(leg, call.name, arguments, output)

    def reject_malformed(self, calls: list[ToolCall]) -> None:
        try:
            for call in calls:
                self._find(call).parse(_read_arguments(call))
        except BadArguments as error:
            raise PlaitError(
                f"The model's call to '{shorten(call.name)}' is bad. {error}"
            ) from None

    def _find(self, call: ToolCall) -> Tool:
        if call.name not in self._tools:
            names = ", ".join(self._tools) or "none"
            raise BadArguments(f"There is no tool '{shorten(call.name)}'. The tools are: {names}.")
        return self._tools[call.name]

    def _free_name(self, wanted: str) -> str:
        if _VALID_NAME.fullmatch(wanted) and wanted not in self._tools:
            return wanted
        name = re.sub(r"[^a-zA-Z0-9_-]|^(?![a-zA-Z_])", "_", wanted)
        while len(name) > 64 or name in self._tools or not name.strip("_"):
            name = f"{name[:57]}_{fingerprint((wanted, name))[:6]}"
        return name


def _read_arguments(call: ToolCall) -> Json:
    try:
        arguments = decode(call.arguments) if call.arguments.strip() else None
    except NotJson as error:
        raise BadArguments(f"The arguments are not valid JSON ({error}).") from None
    if arguments is not None and not isinstance(arguments, dict):
        raise BadArguments("The arguments must be a JSON object.")
    return arguments or {}
