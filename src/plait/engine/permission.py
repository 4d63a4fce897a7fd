"""Whether a tool may run. Permission comes from whoever runs the flow, never from the flow."""

from contextlib import suppress

from plait.engine.outcome import Approval
from plait.engine.steps import interruptions
from plait.engine.tool import Call, Tool
from plait.models.messages import Json
from plait.store.grants import Permit
from plait.support.errors import describe
from plait.support.secrets import redact

_NOT_REPEATED = (
    "This call was interrupted, and the user chose not to run it again. "
    "It may or may not have taken effect."
)


async def refusal(call: Call, tool: Tool, arguments: Json) -> str | None:
    """What to tell the model if this call must not run; None if it may."""
    if not tool.repeatable and interruptions(call.ctx, call.key):
        return await _not_repeated(call, tool, arguments)
    return await denial(call, tool, arguments) if tool.effects or tool.ask else None


async def denial(call: Call, tool: Tool, arguments: Json) -> str | None:
    ctx, key, name = call.ctx, _permission_key(call), tool.spec.name
    people, effects = ctx.run.people, sorted(tool.effects)
    must_ask = tool.ask or people.has_denied(ctx, key, name, arguments)
    if not must_ask and tool.effects <= ctx.run.options.allow | {"read"}:
        return None
    question = Approval(kind="permission", tool=name, arguments=arguments, effects=[*effects])
    wanted = None
    try:
        if not must_ask:
            has_file = people.permits.grants_file is not None
            question.scopes = ("call", "run", "always") if has_file else ("call", "run")
            question.narrowing = tool.about(call) if tool.about else None
            wanted = Permit(ctx.scope + name, tuple(effects), question.narrowing)
            if people.permits.cover(wanted):
                return None
        await _add_preview(question, call, tool)
    except Exception as error:  # Nobody is asked about a call that cannot work.
        return describe(error)
    decision = await people.ask(ctx, key, question, wanted)
    if decision.approved:
        return None
    return f"The user denied this call. {decision.text or ''}".rstrip()


def forget_answers(call: Call) -> None:
    """An answer is for one attempt. A resume that tries the call again must ask again."""
    for key in (_permission_key(call), _repeat_key(call)):
        call.ctx.run.journal.record_failure(f"{call.ctx.path}/{key}")


async def _not_repeated(call: Call, tool: Tool, arguments: Json) -> str | None:
    question = Approval(kind="interrupted", tool=tool.spec.name, arguments=arguments)
    question.effects += sorted(tool.effects)
    with suppress(Exception):  # It may fail just because the first attempt took effect.
        await _add_preview(question, call, tool)
    decision = await call.ctx.run.people.ask(call.ctx, _repeat_key(call), question)
    return None if decision.approved else _NOT_REPEATED


async def _add_preview(question: Approval, call: Call, tool: Tool) -> None:
    if tool.preview:
        preview = await tool.preview(call)
        question.preview = redact(preview.text)
        question.basis = call.basis = preview.basis


def _permission_key(call: Call) -> str:
    return f"{call.key}/permission"


def _repeat_key(call: Call) -> str:
    return f"{call.key}/again/{interruptions(call.ctx, call.key)}"
