"""Everything unrepeatable is a step. Resuming a run is running it again over its recorded steps."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from plait.engine.journal import fingerprint

if TYPE_CHECKING:
    from plait.engine.context import Context

T = TypeVar("T")

NOT_RECORDED: Any = object()


def recorded(ctx: "Context", key: str, kind: type[T], given: Any) -> T:
    """The step's result from before a resume, or `NOT_RECORDED`."""
    steps = ctx.run.journal.history.steps
    step = steps.get(f"{ctx.path}/{key}") if steps else None
    if step and step.state == "done" and step.fingerprint == fingerprint(given):
        return msgspec.json.decode(step.result, type=kind)
    missing: T = NOT_RECORDED
    return missing


def record(ctx: "Context", key: str, result: Any, given: Any) -> None:
    ctx.run.journal.record(f"{ctx.path}/{key}", fingerprint(given), result)


async def take_step(
    ctx: "Context", key: str, work: Callable[[], Awaitable[T]], kind: type[T], given: Any
) -> T:
    result = recorded(ctx, key, kind, given)
    if result is NOT_RECORDED:
        result = await work()
        record(ctx, key, result, given)
    return result


def interruptions(ctx: "Context", key: str) -> int:
    """If this step's side effect began and never ended, how often it has begun; else 0."""
    history, path = ctx.run.journal.history, f"{ctx.path}/{key}"
    step = history.steps.get(path)
    return history.starts[path] if step and step.state == "started" else 0
