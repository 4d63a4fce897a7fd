"""Everything unrepeatable is a step. A resume, fork or replay runs the flow over its steps."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from plait.engine.journal import fingerprint
from plait.engine.playback import RAISED, Raised

if TYPE_CHECKING:
    from plait.engine.context import Context

T = TypeVar("T")

NOT_RECORDED: Any = object()


def recorded(ctx: "Context", key: str, kind: type[T], given: Any) -> T:
    """The step's result from before a resume or a fork, or `NOT_RECORDED`."""
    steps = ctx.run.journal.history.steps
    step = steps.get(f"{ctx.path}/{key}") if steps else None
    if step and step.state in ("done", "inherited") and step.fingerprint == fingerprint(given):
        return msgspec.json.decode(step.result, type=kind)
    missing: T = NOT_RECORDED
    return missing


def record(ctx: "Context", key: str, result: Any, given: Any) -> None:
    ctx.run.journal.record(f"{ctx.path}/{key}", fingerprint(given), result)


async def take_step(
    ctx: "Context",
    key: str,
    work: Callable[[], Awaitable[T]],
    kind: type[T],
    given: Any,
    retell: Callable[[T], None] | None,
) -> T:
    run = ctx.run
    if run.playback:
        result = await run.playback.play(run, f"{ctx.path}/{key}", kind, given)
    elif (result := recorded(ctx, key, kind, given)) is NOT_RECORDED:
        retell = None
        try:
            result = await work()
        except Exception as error:  # A resume tries again; a replay must meet the same failure.
            record(ctx, key + RAISED, Raised.of(error), given)
            raise
    elif run.journal.history.steps[f"{ctx.path}/{key}"].state == "done":
        return result
    if retell:
        retell(result)
    record(ctx, key, result, given)
    return result


def interruptions(ctx: "Context", key: str) -> int:
    """If this step's side effect began and never ended, how often it has begun; else 0."""
    history, path = ctx.run.journal.history, f"{ctx.path}/{key}"
    step = history.steps.get(path)
    return history.starts[path] if step and step.state == "started" else 0
