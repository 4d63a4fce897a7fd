"""The runs API. A chat link's visitors use it too, for their one flow."""

import math
import re
from collections.abc import AsyncGenerator
from typing import Annotated, cast

from msgspec import UNSET, Meta, Struct

from plait.models.messages import Attachment
from plait.server.endpoints import Params, Routes
from plait.server.runs.routes import RunParams
from plait.server.serve.api import Call, Name
from plait.server.serve.errors import reject
from plait.server.serve.order import Order
from plait.server.serve.public import ID_PATTERN, RunStatus, RunView, Told
from plait.server.serve.transport import while_connected
from plait.store import served
from plait.store.database import database

_PageSize = Annotated[int, Meta(ge=1, le=200)]

routes = Routes()


class FlowInfo(Struct):
    flow: str
    title: str
    description: str


class File(Params):
    name: Name
    media_type: Name
    data: bytes


class StartParams(Params):
    flow: Name
    message: str | None = None
    session: Name | None = None
    user: Name | None = None
    timezone: Name | None = None
    budget: Annotated[float, Meta(ge=0)] | None = None
    attachments: Annotated[list[File], Meta(max_length=20)] = []
    wait: bool = False


class ReadParams(RunParams):
    wait: bool = False


class ListParams(Params):
    flow: Name | None = None
    session: Name | None = None
    before: Annotated[float, Meta(ge=0)] | None = None
    limit: _PageSize = 50


class RunEntry(Struct):
    run: str
    flow: str
    session: str | None
    status: RunStatus
    accepted: float


class ApprovalsParams(Params):
    after: Name | None = None
    limit: _PageSize = 200


class AnswerParams(RunParams):
    approval: Name | None = None
    text: str | None = None


@routes.add("GET", "/api/flows")
async def list_flows(call: Call, params: Params) -> list[FlowInfo]:
    """The flows that this caller may run."""
    return [FlowInfo(f.name, f.title, f.description) for f in call.service.flows(call.caller)]


@routes.add("POST", "/api/runs")
async def start_run(call: Call, params: StartParams) -> RunView:
    """Start a run; with `wait`, answer once it has an outcome.

    A request that is sent again with the same `Idempotency-Key` gets the same run.
    """
    order = Order(
        flow=params.flow,
        message=params.message,
        session=params.session,
        user=params.user or UNSET,
        attachments=[Attachment(f.media_type, f.data, f.name) for f in params.attachments],
        timezone=params.timezone,
        budget=params.budget,
    )
    run = await call.service.start(call.caller, order, _header(call, start_run))
    return await read_run(call, ReadParams(run, params.wait))


@routes.add("GET", "/api/runs")
async def list_runs(call: Call, params: ListParams) -> list[RunEntry]:
    """This caller's runs, newest first. For the next page, give the last `accepted` as `before`."""
    before = math.inf if params.before is None else params.before
    owner, limit = call.caller.owner, params.limit
    return [
        RunEntry(each.run, each.flow, each.session, cast(RunStatus, each.status), each.accepted)
        for each in served.newest(database(), owner, before, limit, params.flow, params.session)
    ]


@routes.add("GET", "/api/runs/{run}")
async def read_run(call: Call, params: ReadParams) -> RunView:
    """Where a run stands; with `wait`, once it has an outcome."""
    if params.wait:
        return await while_connected(call.request, call.service.wait(call.caller, params.run))
    return call.service.read(call.caller, params.run)


@routes.add("GET", "/api/runs/{run}/events")
async def follow_run(call: Call, params: RunParams) -> AsyncGenerator[Told, None]:
    """The answer as it is written, up to `run_end`. `Last-Event-ID` goes on after that event."""
    after = _header(call, follow_run)
    return call.service.follow(call.caller, params.run, after or "")


@routes.add("POST", "/api/runs/{run}/stop")
async def stop_run(call: Call, params: RunParams) -> RunView:
    """Stop a run that is under way or waiting, and answer once it has ended."""
    return await call.service.stop(call.caller, params.run)


@routes.add("GET", "/api/approvals")
async def list_approvals(call: Call, params: ApprovalsParams) -> list[RunView]:
    """For an approver: every account's runs that have a question, oldest first.

    For the next page, give the last `run` as `after`.
    """
    return call.service.approvals(call.caller, params.after, params.limit)


@routes.add("POST", "/api/runs/{run}/approve")
async def approve_run(call: Call, params: AnswerParams) -> RunView:
    """For an approver: approve one question, or all. `text` replaces a text under review."""
    return await call.service.answer(call.caller, params.run, params.approval, True, params.text)


@routes.add("POST", "/api/runs/{run}/deny")
async def deny_run(call: Call, params: AnswerParams) -> RunView:
    """For an approver: deny one question, or all. `text` is the reason."""
    return await call.service.answer(call.caller, params.run, params.approval, False, params.text)


HEADERS: dict[object, dict[str, str]] = {
    start_run: {"Idempotency-Key": r"^[!-~]{1,200}$"},
    follow_run: {"Last-Event-ID": ID_PATTERN},
}


def _header(call: Call, handler: object) -> str | None:
    [(name, pattern)] = HEADERS[handler].items()
    value = call.request.headers.get(name)
    if value is not None and not re.fullmatch(pattern, value):
        raise reject(400, "malformed", f"The header {name} is malformed.", f"It fits {pattern}.")
    return value
