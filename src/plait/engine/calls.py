"""The one way that a tool is called, by a model or from a wire: asked for, recorded and bounded."""

import asyncio
import re
from time import perf_counter
from typing import Any

import msgspec

from plait.engine.context import Context
from plait.engine.events import ToolEnd, ToolStart
from plait.engine.permission import forget_answers, refusal
from plait.engine.tool import Call, Tool, ToolOutput
from plait.models.messages import Json
from plait.store.database import StoreError
from plait.support.errors import PlaitError, describe
from plait.support.secrets import redact

MAX_RESULT_CHARACTERS = 100_000
MAX_STEP_CHARACTERS = 10_000_000
"""Of a result that goes down a wire, and not to a model."""

_CUT_NOTE = re.compile(r"\[Cut: these are the first ([\d,]+) of [\d,]+ characters\.\]")


async def call_tool(
    ctx: Context, key: str, tool: Tool, arguments: Json, *, as_step: bool = False
) -> ToolOutput:
    """Raises `BadArguments`. A failure is a result, except `as_step`: then it is raised."""
    name, call_id = tool.spec.name, f"{ctx.path}/{key}"
    call = Call(ctx, key, tool.parse(arguments))

    async def run() -> ToolOutput:
        try:
            most = MAX_STEP_CHARACTERS if as_step else MAX_RESULT_CHARACTERS
            return _bounded(await tool.run(call), most)
        except asyncio.CancelledError:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            return ToolOutput("Something that the tool waited for was cancelled.", is_error=True)
        except (Exception, SystemExit) as error:
            if isinstance(error, StoreError):  # No fault of the tool's, so it is not recorded.
                ctx.run.journal.lose(error)
            return _bounded(ToolOutput(describe(error), is_error=True))

    def tell_end(output: ToolOutput, *, reused: bool) -> None:
        end = ToolEnd(call_id, name, arguments, output.seconds, reused=reused)
        text = _cut(output.text, MAX_RESULT_CHARACTERS) if as_step else output.text
        end.result, end.error = (None, output.text) if output.is_error else (text, None)
        ctx.emit(end)

    def retell(output: ToolOutput) -> None:
        ctx.mark(ToolStart(call_id, name, arguments))
        tell_end(output, reused=True)

    async def work() -> ToolOutput:
        ctx.mark(ToolStart(call_id, name, arguments))
        if not tool.repeatable:
            ctx.run.journal.doubt(call_id, durable=bool(tool.effects))
        free = tool.repeatable and not tool.effects and not tool.ask
        refused = None if free else await refusal(call, tool, arguments)
        began = perf_counter()
        if refused:
            output = _bounded(ToolOutput(refused, is_error=True))
        else:
            if not tool.repeatable:
                await ctx.run.journal.record_start(call_id, durable=bool(tool.effects))
            elif ctx.run.journal.shared:
                await ctx.run.journal.confirm()
            output = await run()
        output.seconds = round(perf_counter() - began, 6)
        if not (tool.takes_steps and call_id in ctx.run.earlier_calls):
            tell_end(output, reused=False)
        if output.is_error and as_step:
            forget_answers(call)
            if not refused:  # A call that was cut short stays so, and a resume asks again.
                ctx.run.journal.record_failure(call_id)
            raise PlaitError(output.text)
        return output

    return await (
        work() if tool.takes_steps else ctx.step(key, work, ToolOutput, (name, arguments), retell)
    )


def cut_at(output: ToolOutput) -> int | None:
    """How many characters were kept, if the result was cut."""
    if len(output.text) <= MAX_RESULT_CHARACTERS:
        return None
    note = _CUT_NOTE.fullmatch(output.text, output.text.rfind("\n") + 1)
    return int(note[1].replace(",", "")) if note else None


def _cut(text: str, most: int) -> str:
    if len(text) <= most:
        return text
    return f"{text[:most]}\n[Cut: these are the first {most:,} of {len(text):,} characters.]"


def _bounded(result: Any, most: int = MAX_RESULT_CHARACTERS) -> ToolOutput:
    output = result if isinstance(result, ToolOutput) else ToolOutput(_as_text(result))
    text = _cut(redact(output.text), MAX_RESULT_CHARACTERS if output.is_error else most)
    # A file name that is not UTF-8 brings characters that no request can carry.
    output.text = text if text.isascii() else text.encode(errors="replace").decode()
    return output


def _as_text(result: Any) -> str:
    if isinstance(result, str):
        return result
    return "Done." if result is None else msgspec.json.encode(result, enc_hook=_plain).decode()


def _plain(value: Any) -> Any:
    return value.model_dump(mode="json") if hasattr(value, "model_dump") else str(value)
