"""Pays for one attempt at a model call, however it ends. Agents and the relay both use it."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from plait.agents.sizes import Sizer, likely_tokens, measure
from plait.engine.budget import Ceiling, Reservation
from plait.models import Model, ModelError
from plait.models.messages import Reply


@asynccontextmanager
async def metered(
    ceilings: Sequence[Ceiling], model: Model, sizer: Sizer, wanted: int | None, streamed: list[str]
) -> AsyncIterator[Reservation]:
    """The body makes the call, adds its text to `streamed`, and sets the reservation's `usage`."""
    reservation = Reservation(ceilings, model, sizer.size())
    try:
        await reservation.take(wanted)
        try:
            yield reservation
        except BaseException as error:
            failed = isinstance(error, ModelError)
            if isinstance(error, ModelError) and error.billed:
                reservation.usage = counted(error.billed, model, sizer).usage
            elif streamed or not failed:
                reservation.forfeit(likely_tokens("".join(streamed).encode()) if streamed else 0)
            raise
    finally:
        reservation.release()


def counted(reply: Reply, model: Model, sizer: Sizer) -> Reply:
    """The reply, with its usage estimated if the provider reported none."""
    if not reply.counted:
        reply.usage = sizer.size().billed(model, measure(reply.message).likely)
    return reply
