"""New uses for a past run: a fork of it, or a test."""

import asyncio
from functools import partial

from msgspec import Struct

from plait.api.stored import StoredRun
from plait.engine.result import Result
from plait.flow.node import Effect
from plait.models.model import Lane
from plait.server.endpoints import Conflict, Missing, Routes
from plait.server.runs.hub import stored_run
from plait.server.runs.routes import Key
from plait.server.studio.flow_routes import FlowParams
from plait.server.studio.studio import Studio
from plait.support.errors import Problem, Refused, shorten

routes = Routes()


class PastRunParams(FlowParams):
    run: str


class ForkParams(PastRunParams):
    node: str
    key: Key | None = None
    """As for `startRun`."""
    allow: list[Effect] = []
    budget: float | None = None


class Forked(Struct):
    result: Result
    changed: list[str]
    """Nodes before the fork's that have been edited since, and so run again too."""
    lane: Lane
    """That of the first run."""


class KeepParams(PastRunParams):
    file: str
    """The test's path inside the folder."""
    overwrite: bool = False
    """Only ever a test."""


class KeptFiles(Struct):
    files: list[str]
    """The test, then copies of the run's attachments."""


@routes.add("POST", "/api/runs/{run}/fork")
async def fork_run(studio: Studio, params: ForkParams) -> Forked:
    """Runs the flow as it is now from `node`, and reuses all that this run did before it."""
    past = _past_run(studio, params)
    plan = await asyncio.to_thread(past.plan_fork, params.node)
    _, options = await asyncio.to_thread(past.beginnings)
    start = partial(plan.start, allow=params.allow, budget=params.budget)
    return Forked(studio.runs.start(start, params.key), plan.changed, options.lane)


@routes.add("POST", "/api/runs/{run}/keep")
def keep_run(studio: Studio, params: KeepParams) -> KeptFiles:
    """Writes the run as a test for `plait test`. 409 if there is a test of that name."""
    from plait.testing.finding import is_kept_test
    from plait.testing.keep import keep

    folder, name = studio.folder, shorten(params.file)
    try:
        path = folder.path(params.file)
    except Refused:
        remedy = "Name a .yaml file inside the studio's folder."
        raise Refused(Problem(f"'{name}' cannot be a test here.", remedy)) from None
    if path.with_suffix(".files").is_symlink():
        raise Refused(
            Problem(f"The attachments of '{name}' would go through a link.", "Rename it.")
        )
    if not params.overwrite and path.is_file() and is_kept_test(path):
        raise Conflict(Problem(f"There is a test '{name}' already.", "Rename this, or replace it."))
    written = keep(_past_run(studio, params).id, path, overwrite=params.overwrite)
    return KeptFiles([folder.name_of(file) for file in written])


def _past_run(studio: Studio, params: PastRunParams) -> StoredRun:
    stored = stored_run(params.run)
    if stored.summary().path != str(studio.folder.existing(params.flow)):
        raise Missing(Problem(f"Run {stored.id} is not one of this flow's.", "Open one that is."))
    return stored
