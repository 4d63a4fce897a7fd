"""A tab's one standing connection: changes to files, and the events of the runs that it shows."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import ExitStack, closing, suppress
from typing import Annotated

from msgspec import Meta, Struct

from plait.server.endpoints import Params, Routes
from plait.server.runs.cursor import PATTERN
from plait.server.runs.following import Follower, RunEvents
from plait.server.studio.folder import FlowEntry
from plait.server.studio.listing import RunRow
from plait.server.studio.studio import Studio
from plait.server.studio.view import FlowView
from plait.support.errors import PlaitError, Refused

# Asking the disk works on every file system, and costs nothing per folder of a large project.
_POLL_SECONDS = 0.3
_BATCH_SECONDS = 0.03

routes = Routes()


class LiveParams(Params):
    flow: str | None = None
    """The flow that is open."""
    tab: str = ""
    """The answer to a change brings its view, so the tab's own changes are not sent here too."""
    revision: int = 0
    """That of the view which the tab has, so that it is not sent again."""
    runs: Annotated[dict[str, Annotated[str, Meta(pattern=PATTERN)]], Meta(max_length=100)] = {}
    """The runs to follow, each with its latest `cursor`, or "" for all its events."""


class _Update(Struct, tag_field="type"):
    pass


class FlowsChanged(_Update, tag="flows"):
    flows: list[FlowEntry]


class FlowChanged(_Update, tag="flow"):
    view: FlowView


class FlowGone(_Update, tag="gone"):
    """The open flow's file is no longer there. A `flow` follows if it comes back."""

    flow: str


class RunsChanged(_Update, tag="runs"):
    """The open flow's runs, newest first, whoever started them."""

    flow: str
    runs: list[RunRow]


Update = FlowsChanged | FlowChanged | FlowGone | RunsChanged | RunEvents


@routes.add("POST", "/api/live")
async def live(studio: Studio, params: LiveParams) -> AsyncGenerator[Update, None]:
    """Sends how things stand, then each change. A run is followed through waits and resumes.

    To watch something else, or after a lost connection, abort it and connect again.
    """
    woken = asyncio.Event()
    disk, loop = _Disk(studio, params), asyncio.get_running_loop()
    with ExitStack() as stack:
        studio.runs.watchers.add(woken.set)
        stack.callback(studio.runs.watchers.discard, woken.set)
        followers = []
        for run_id, cursor in params.runs.items():
            try:
                follower = Follower(studio.runs, run_id, cursor, woken.set)
                followers.append(stack.enter_context(closing(follower)))
            except Refused:
                yield RunEvents(run_id, [], cursor, "missing")
        due = 0.0
        while True:
            is_last = studio.closing
            woken.clear()
            if loop.time() >= due:
                for update in await asyncio.to_thread(disk.changes):
                    yield update
                due = loop.time() + _POLL_SECONDS
            for follower in followers:
                if events := follower.take():
                    yield events
            if is_last:
                return
            await asyncio.sleep(_BATCH_SECONDS)
            with suppress(TimeoutError):
                async with asyncio.timeout_at(due):
                    await woken.wait()


class _Disk:
    """What one tab has been told of the folder."""

    def __init__(self, studio: Studio, params: LiveParams) -> None:
        self._studio = studio
        self._flow = params.flow
        self._tab = params.tab
        self._revision: int | None = params.revision
        self._told: dict[type, Update] = {}

    def changes(self) -> list[Update]:
        updates = [] if self._flow is None else self._flow_changes(self._flow)
        lists: list[Update] = [FlowsChanged(self._studio.folder.flows())]
        if self._flow is not None:
            with suppress(PlaitError):  # Starting a run says what is wrong with the store.
                lists.append(RunsChanged(self._flow, self._studio.runs_of(self._flow)))
        fresh = [update for update in lists if update != self._told.get(type(update))]
        self._told |= {type(update): update for update in fresh}
        return [*updates, *fresh]

    def _flow_changes(self, flow: str) -> list[Update]:
        told = self._revision
        try:
            view = self._studio.open(flow).view()
        except Refused:
            self._revision = None
            return [] if told is None else [FlowGone(flow)]
        self._revision = view.revision
        is_known = told == view.revision or (told and view.author == self._tab)
        return [] if is_known else [FlowChanged(view)]
