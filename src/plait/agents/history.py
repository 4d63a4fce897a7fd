"""An agent's earlier turns: which it sees, and how one more is kept."""

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

import msgspec
from msgspec import structs

from plait.agents.sizes import Sizer, measure
from plait.agents.window import Window
from plait.engine import Context, Inputs
from plait.engine.budget import DEFAULT_MAX_OUTPUT
from plait.engine.journal import encode
from plait.engine.turn import seat_of
from plait.models import Model, open_model
from plait.models.messages import Attachment, Message, Part, Reasoning, Request, Text, ToolResult
from plait.store import sessions
from plait.store.database import database

if TYPE_CHECKING:
    from plait.agents.node import Agent

Turn = list[Message]
"""The input, any tool calls and their results, and the answer."""

# A file is sent, paid for and journalled again with every turn that still carries it.
_TURNS_THAT_CARRY_FILES = 5
_decode_turn = msgspec.json.Decoder(Turn).decode


async def add_history(ctx: Context, agent: "Agent", inputs: Inputs, request: Request) -> Window:
    """Put as many of the latest turns as fit before the request's last message."""
    options, turns = ctx.run.options, []
    *earlier, task = request.messages
    if options.conversation and _hears_the_caller(ctx, inputs):
        turns = _as_turns(options.conversation)[-agent.history :]
    elif options.session:
        turns = await ctx.step("context/history", lambda: _read(ctx, agent), list[Turn])
        turns = turns[-agent.history :]
        if not (agent.history_tools and request.tools):
            turns = [[turn[0], turn[-1]] for turn in turns]
    if not turns:
        return Window(len(earlier))
    name, taken = agent.model_names(options)[0], Sizer(request).size().likely

    async def count_fitting() -> int:
        room = _room(agent, open_model(name, options.lane), bool(request.tools)) - taken
        for count, turn in enumerate(reversed(turns) if room < float("inf") else ()):
            room -= sum(measure(message).likely for message in turn)
            if room < 0:
                return count
        return len(turns)

    count = await ctx.step("window", count_fitting, int, (name, len(turns)))
    turns = turns[len(turns) - count :]
    request.messages = [*earlier, *(message for turn in turns for message in turn), task]
    return Window(len(earlier), list(map(len, turns)))


def keep_turn(ctx: Context, agent: "Agent", exchange: Sequence[Message], answer: str) -> None:
    """The turn is written together with the run's end, and only if the run gives an answer."""
    seat, run = seat_of(ctx), ctx.run
    if not seat.session or run.options.forked_from or not answer.strip():
        return
    task, *rest = exchange
    work = [m for m in rest if m.role == "tool" or m.calls] if agent.history_tools else []
    turn = encode([task, *map(_plain, work), Message("assistant", (Text(answer),))])
    kept = run.turns.setdefault((seat.owner, seat.session), [])
    kept.append(sessions.NewTurn(ctx.path, time.time(), turn))


def mention_of_file(name: str) -> Text:
    """What a model sees in place of a file that is not sent again."""
    return Text(f"[The file {name} was attached here.]\n")


async def _read(ctx: Context, agent: "Agent") -> list[Turn]:
    seat = seat_of(ctx)
    session = seat.session or ""
    stored = sessions.latest_turns(database(), seat.owner, session, agent.history)
    stored += [turn.messages for turn in ctx.run.turns.get((seat.owner, session), ())]
    turns = [_decode_turn(each) for each in stored]
    for index, encoded in enumerate(stored[:-_TURNS_THAT_CARRY_FILES]):
        if b'"media_type"' in encoded:
            turns[index] = [Message(m.role, tuple(map(_fileless, m.parts))) for m in turns[index]]
    return turns


def _room(agent: "Agent", model: Model, has_tools: bool) -> float:
    """The most tokens that the first request may hold, so that the turn can still be finished."""
    room = float("inf")
    if model.context:
        reply = agent.max_tokens or min(model.max_output or DEFAULT_MAX_OUTPUT, model.context // 4)
        room = model.context - reply - (model.context // 8 if has_tools else 0)
    if agent.token_budget:  # Every call of the turn pays for the history again.
        room = min(room, agent.token_budget / (4 if has_tools else 2))
    return room


def _hears_the_caller(ctx: Context, inputs: Inputs) -> bool:
    graph = ctx.run.bundle.graph
    return not ctx.scope and any(
        piece.port == "text" and (piece.by_default or piece.source == graph.start)
        for piece in inputs.pieces
    )


def _as_turns(messages: Sequence[Message]) -> list[Turn]:
    turns: list[Turn] = []
    for message in messages:
        if not turns or (message.role == "user" and turns[-1][-1].role != "user"):
            turns.append([])
        turns[-1].append(message)
    return turns


def _plain(message: Message) -> Message:
    """Without reasoning, or the provider's signatures, which stand or fall with it."""
    parts = [
        part if isinstance(part, Attachment | ToolResult) else structs.replace(part, opaque=None)
        for part in message.parts
        if not isinstance(part, Reasoning)
    ]
    return Message(message.role, tuple(parts))


def _fileless(part: Part) -> Part:
    if isinstance(part, Attachment):
        return mention_of_file(part.name or part.media_type)
    return structs.replace(part, attachments=()) if isinstance(part, ToolResult) else part
