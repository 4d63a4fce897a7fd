"""What can be done with a run once it has started."""

from typing import Annotated

from msgspec import Meta

from plait.engine.outcome import Decision, Scope
from plait.engine.result import Result
from plait.flow.node import Effect
from plait.server.endpoints import Params, Routes
from plait.server.runs.hub import RunHub

Key = Annotated[str, Meta(min_length=1, max_length=200)]

routes = Routes()


class RunParams(Params):
    run: str


class KeyParams(Params):
    key: Key


class ResumeParams(RunParams):
    allow: list[Effect] = []
    budget: float | None = None


class AnswerParams(RunParams):
    approved: bool
    approval: str | None = None
    """Its id. If left out, every question that waits gets this answer."""
    text: str | None = None
    """The edited text of a review, or the reason for a denial."""
    scope: Scope = "call"
    only: str | None = None
    """Narrows a lasting permission to one command, folder or host."""


@routes.add("GET", "/api/runs/{run}")
async def read_run(hub: RunHub, params: RunParams) -> Result:
    """Its events come from `live`, for a finished run too."""
    return hub.read(params.run)


@routes.add("POST", "/api/runs/{run}/stop")
async def stop_run(hub: RunHub, params: RunParams) -> Result:
    """Returns once the run has ended. It may be waiting, or driven by another process."""
    return await hub.stop(params.run)


@routes.add("POST", "/api/runs/stop")
async def stop_start(hub: RunHub, params: KeyParams) -> Result:
    """Stop by the key given to `startRun`, without waiting for its answer: even before it."""
    return await hub.stop_key(params.key)


@routes.add("POST", "/api/runs/{run}/resume")
async def resume_run(hub: RunHub, params: ResumeParams) -> Result:
    return hub.resume(params.run, {"allow": params.allow, "budget": params.budget})


@routes.add("POST", "/api/runs/{run}/answer")
async def answer_run(hub: RunHub, params: AnswerParams) -> Result:
    """Approve or deny. A run that had ended `waiting` goes on under the same id."""
    decision = Decision(params.approved, params.text, params.scope, params.only)
    return await hub.answer(params.run, params.approval, decision)
