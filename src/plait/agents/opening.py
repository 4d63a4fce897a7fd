"""What a model is first sent: the system message, the conversation so far, and the task."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from plait.agents.answers import AnswerShape
from plait.agents.wired_messages import read_messages
from plait.engine import Context, Inputs
from plait.engine.data import Piece, join
from plait.models.messages import Message, Request, Text, ToolSpec

if TYPE_CHECKING:
    from plait.agents.node import Agent


def opening_request(
    ctx: Context,
    agent: "Agent",
    inputs: Inputs,
    tools: Sequence[ToolSpec],
    shape: AnswerShape | None,
    notes: Sequence[str],
) -> Request:
    wired_system, messages = read_messages(inputs.at("messages"))
    # Unwired text falls back on the run's message, which a finished conversation does not need.
    complete = bool(messages) and messages[-1].role == "user"
    task = [p for p in inputs.pieces if p.port == "text" and not (complete and p.by_default)]
    if task:
        messages.append(_task_message(task, inputs))
    system = [wired_system or next(iter(inputs.at("prompt")), agent.prompt), *notes]
    if agent.character:
        system.insert(0, agent.character.introduction(ctx))
    if shape:
        system.append(shape.instruction)
    if agent.current_date:
        now = ctx.run.options.now
        system.append(f"Current date and time: {now:%A %Y-%m-%d %H:%M} ({now.tzinfo}).")
    return Request(
        system="\n\n".join(filter(None, system)),
        messages=messages,
        tools=tools,
        temperature=agent.temperature,
        max_tokens=agent.max_tokens,
        output_schema=shape.schema if shape else None,
        reasoning_effort=agent.reasoning_effort,
        reasoning_format=agent.reasoning_format,
        tool_protocol=agent.tool_protocol,
        verbose=agent.verbose,
    )


def _task_message(task: Sequence[Piece], inputs: Inputs) -> Message:
    text, attachments = join(task), inputs.attachments
    if not text.strip():  # Several providers reject an empty turn.
        return Message("user", attachments or (Text("(no text)"),))
    return Message("user", (*attachments, Text(text)))
