"""Fills the agent's output ports other than `text`, when something is wired to them."""

from typing import Any

import msgspec

from plait.agents.leg import Leg
from plait.agents.toolbox import Activity
from plait.engine import Context, Inputs, Output
from plait.models.messages import Json, Usage
from plait.support.errors import PlaitError
from plait.support.jsontext import NotJson, read_json


async def report(
    ctx: Context, output: Output, inputs: Inputs, legs: list[Leg], activity: list[Activity]
) -> None:
    wired = {wire.source_port for wire in ctx.graph.wires_from(ctx.node_id)} - {"text", "error"}
    if not wired and ctx.node_id not in ctx.graph.watched_ports:
        return
    ports = output.ports = output.ports or {}
    ports["message"] = {"role": "assistant", "content": output.text}
    ports["usage"] = msgspec.to_builtins(ctx.usage or Usage())
    ports["leg_costs"] = _leg_costs(legs, activity)
    if "data" in wired and "data" not in ports and not (ctx.limit or output.stops_loop):
        try:
            ports["data"] = read_json(output.text)
        except NotJson:
            cause = "The 'data' port is wired, but the agent ended with no JSON answer."
            raise PlaitError(f"{cause} An 'output_schema' asks the model for one.") from None
    ports["steps"] = _steps(inputs.briefing, legs, activity, output.text)
    if "steps" in wired:

        async def steps() -> Any:
            return ports["steps"]

        # A sub-agent's timing differs when it is replayed, so the report is recorded as it was.
        ports["steps"] = await ctx.step("steps", steps, list, (inputs.briefing, output.text))


def _leg_costs(legs: list[Leg], activity: list[Activity]) -> list[Json]:
    """A leg serves the tools that it asks for; an answer serves those whose results it read."""
    asked: dict[int, list[str]] = {}
    for each in activity:
        asked.setdefault(each.leg, []).append(each.tool)
    return [
        {
            "leg": number,
            "model": leg.reply.model,
            **msgspec.to_builtins(leg.reply.usage),
            "tools": asked.get(number) or asked.get(number - 1, []),
        }
        for number, leg in enumerate(legs if asked else (), 1)
    ]


def _steps(task: str, legs: list[Leg], activity: list[Activity], answer: str) -> list[Json]:
    timeline: list[Json] = [
        {"type": "model", "leg": number, "seconds": leg.seconds, "text": leg.reply.message.text}
        for number, leg in enumerate(legs, 1)
    ]
    timeline += [
        {
            "type": "tool",
            "leg": each.leg,
            "tool": each.tool,
            "arguments": each.arguments,
            "seconds": each.output.seconds,
            "error" if each.output.is_error else "result": each.output.text,
        }
        for each in activity
    ]
    timeline.sort(key=lambda step: step["leg"])
    return [{"type": "input", "text": task}, *timeline, {"type": "output", "text": answer}]
