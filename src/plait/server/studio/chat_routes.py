"""A flow's sessions, for the drawer's chat. A message is `startRun` with a `session`."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct, json

from plait.api import state
from plait.api.stored import StoredRun
from plait.engine import Options
from plait.engine.events import ToolEnd
from plait.engine.outcome import Reason
from plait.engine.result import Result
from plait.server.endpoints import Conflict, Routes
from plait.server.studio.flow_routes import FlowParams
from plait.server.studio.studio import Studio
from plait.store import chats, runs
from plait.store.chats import Chat
from plait.store.database import database
from plait.support.errors import Problem, Refused

_CHATS_LISTED = 200

routes = Routes()


class ChatParams(FlowParams):
    session: str


class ReadChatParams(ChatParams):
    last: Annotated[int, Meta(ge=1, le=10_000)] = 20


class Exchange(Struct):
    """One message, and what has come of it."""

    run: str
    message: str
    files: list[str]
    status: str
    text: str
    tools: list[ToolEnd] = []
    reason: Reason | None = None
    error: str | None = None


@routes.add("GET", "/api/chats")
def list_chats(studio: Studio, params: FlowParams) -> list[Chat]:
    """The one used last comes first. Sessions from a terminal are among them."""
    return chats.list_chats(database(), str(studio.folder.path(params.flow)), _CHATS_LISTED)


@routes.add("GET", "/api/chat")
def read_chat(studio: Studio, params: ReadChatParams) -> list[Exchange]:
    """Oldest first. A new session has none."""
    path = studio.folder.path(params.flow)
    ids = chats.latest_runs(database(), str(path), params.session, params.last)
    found = {run: exchange for run in ids if (exchange := _from_journal(path, run))}
    if rest := set(ids) - found.keys():
        for turn in state.read_session(path, params.session):
            if turn.run in rest:  # The first agent heard the message, and the last one answered.
                first = Exchange(turn.run, turn.input, turn.files, "done", "")
                found.setdefault(turn.run, first).text = turn.answer
    return [found[run] for run in ids if run in found]


@routes.add("POST", "/api/chat/delete")
def delete_chat(studio: Studio, params: ChatParams) -> None:
    """Its agents forget it. Its runs stay in the journal."""
    path = studio.folder.existing(params.flow)
    for run in chats.latest_runs(database(), str(path), params.session, 1):
        if (last := _from_journal(path, run)) and last.status in ("running", "waiting"):
            raise Conflict(Problem("A reply is under way in this chat.", "Stop it first."))
    state.delete_session(path, params.session)


def _from_journal(flow: Path, run: str) -> Exchange | None:
    """None if the run is pruned, or is that of a character who messaged this flow."""
    stored = StoredRun(run)
    try:
        summary = stored.summary()
    except Refused:
        return None
    if summary.path != str(flow):
        return None
    options = json.decode(runs.beginnings(database(), run)[1], type=Options)
    events = stored.events()
    result = Result.of(events)
    files = [each.name for each in options.attachments]
    tools = [event for event in events if type(event) is ToolEnd]
    return Exchange(
        run, options.message, files, summary.status, result.text, tools, result.reason, result.error
    )
