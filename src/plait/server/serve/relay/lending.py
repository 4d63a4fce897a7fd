"""Which models are lent, and the calls that are made to them."""

from collections import Counter
from functools import cache

from msgspec import structs

from plait.agents.metering import counted, metered
from plait.agents.sizes import Sizer
from plait.engine.credits import Credits
from plait.models.messages import Reply, Request
from plait.models.model import DeltaKind, OnDelta
from plait.models.names import default_model_name, find_model
from plait.models.remote import RemoteModel
from plait.models.settings import Settings, read_settings
from plait.server.serve.errors import reject
from plait.server.serve.logs import log
from plait.store.accounts import Account
from plait.store.database import database
from plait.store.ledger import settle_abandoned
from plait.support.errors import Refused
from plait.support.progress import unreported

_under_way: Counter[str] = Counter()


async def lent_models() -> list[RemoteModel]:
    """The server's default comes first, and so is the default of those who sign in."""
    settings = read_settings()
    default = default_model_name(settings)
    names = sorted(settings.models, key=lambda name: name != default)
    return [model for name in names if (model := await lent_model(name, settings))]


async def lent_model(name: str, settings: Settings | None = None) -> RemoteModel | None:
    """None unless it is marked `lend`, can be called, and has a price to charge."""
    settings = settings or read_settings()
    if not ((entry := settings.models.get(name)) and entry.lend):
        return None
    try:
        model = find_model(settings, name)
    except Refused as refusal:
        _warn_once(name, str(refusal))
        return None
    await model.prepare(unreported)
    if isinstance(model, RemoteModel) and model.prices:
        return model
    _warn_once(name, "Its price is unknown. Give it a 'price' in models.yaml.")
    return None


async def call_lent(
    model: RemoteModel, request: Request, account: Account, on_delta: OnDelta
) -> Reply:
    """One attempt: retries are the caller's. Raises `Exhausted` or `ModelError`."""
    if _under_way[account.name] >= account.max_runs:
        cause = f"The limit of {account.max_runs:,} calls under way has been reached."
        raise reject(429, "too_many_calls", cause, "Wait for one to end.", wait=1)
    _under_way[account.name] += 1
    try:
        return await _call(model, request, Credits(account.name), on_delta)
    finally:
        _under_way[account.name] -= 1


async def settle_abandoned_calls() -> None:
    settle_abandoned(database())


async def _call(model: RemoteModel, request: Request, credits: Credits, on_delta: OnDelta) -> Reply:
    sizer = Sizer(request)
    streamed: list[str] = []

    def pass_on(kind: DeltaKind, text: str) -> None:
        streamed.append(text)
        on_delta(kind, text)

    async with metered([credits], model, sizer, request.max_tokens, streamed) as held:
        capped = structs.replace(request, max_tokens=held.cap)
        reply = counted(await model.stream(capped, pass_on), model, sizer)
        held.usage = reply.usage
    reply.out_of_credits = reply.cut_off and held.capped_by == "credits"
    return reply


@cache
def _warn_once(name: str, cause: str) -> None:
    log("not_lent", "warning", model=name, error=cause)
