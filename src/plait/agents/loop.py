"""The agent loop. Budgets, retries, permissions and events live in what it calls."""

from contextlib import nullcontext
from typing import TYPE_CHECKING

from plait.agents.answers import AnswerShape, Misfit
from plait.agents.character import briefings
from plait.agents.conversation import Conversation
from plait.agents.history import add_history, keep_turn
from plait.agents.opening import opening_request
from plait.agents.reports import report
from plait.agents.toolbox import Toolbox
from plait.engine import Context, Inputs, Output
from plait.engine.budget import Ceiling, Exhausted
from plait.engine.events import AgenticStart, AgenticStep
from plait.models.messages import Message
from plait.support.errors import PlaitError

if TYPE_CHECKING:
    from plait.agents.node import Agent

_REPAIRS = 2


async def converse(ctx: Context, agent: "Agent", inputs: Inputs) -> Output:
    if agent.token_budget:
        ceiling = Ceiling("token_budget", agent.token_budget, lambda: _tokens_used(ctx))
        ctx.ceilings = (*ctx.ceilings, ceiling)
    schema = next(iter(inputs.at("output_schema")), agent.output_schema)
    shape = None if schema is None else AnswerShape(schema, agent.answer_type)
    toolbox = await Toolbox.gather(ctx, agent)
    notes = await briefings(ctx, agent, inputs)
    request = opening_request(ctx, agent, inputs, toolbox.specs, shape, notes)
    options = ctx.run.options
    remembers = (options.session or options.conversation) and agent.history and not ctx.repeats
    window = await add_history(ctx, agent, inputs, request) if remembers else None
    talk = Conversation(ctx, agent, request, window)
    if toolbox.specs:
        ctx.mark(AgenticStart([spec.name for spec in toolbox.specs], agent.max_steps))
    try:
        output = await _answer(ctx, agent, talk, toolbox, shape)
    except Exhausted as exhausted:
        ctx.hit_limit(exhausted.reason)
        output = _best_effort(talk.latest_text, shape)
    await report(ctx, output, inputs, talk.legs, toolbox.activity)
    if window:
        keep_turn(ctx, agent, request.messages[window.end :], output.text)
    return output


async def _answer(
    ctx: Context, agent: "Agent", talk: Conversation, toolbox: Toolbox, shape: AnswerShape | None
) -> Output:
    """Raises `Exhausted` at any ceiling, once `talk` holds the best answer that could be had."""
    steps = repairs = 0

    def vet(reply: Message) -> None:
        if reply.calls and not agent.handle_parse_errors:
            toolbox.reject_malformed(reply.calls)
        elif not reply.calls and shape and repairs == _REPAIRS:
            try:
                shape.read(reply.text)
            except Misfit as misfit:
                cause = f"The answer does not fit output_schema after {_REPAIRS} repairs: {misfit}"
                raise PlaitError(cause) from None

    while True:
        reply = await talk.ask(vet)
        if calls := reply.calls:
            if steps == agent.max_steps and not toolbox.only_stops(calls):
                await talk.wrap_up("max_steps")
            steps += 1
            ctx.mark(AgenticStep(steps))
            with talk.room_for_an_answer() if ctx.ceilings else nullcontext():
                results = await toolbox.run(len(talk.legs), calls)
            if toolbox.stop_reason is not None:
                stopped = _best_effort(reply.text or toolbox.stop_reason, shape)
                stopped.stops_loop = ctx.in_loop
                return stopped
            talk.add(reply, results)
            continue
        try:
            return shape.read(reply.text) if shape else Output(reply.text)
        except Misfit as misfit:
            repairs += 1
            talk.send_back(reply, misfit)


def _best_effort(text: str, shape: AnswerShape | None) -> Output:
    try:
        return shape.read(text) if shape else Output(text)
    except Misfit:
        return Output(text)


def _tokens_used(ctx: Context) -> int:
    return ctx.usage.input_tokens + ctx.usage.output_tokens if ctx.usage else 0
