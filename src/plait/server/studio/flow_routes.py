"""Listing, reading, editing and running the folder's flows."""

import asyncio
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from msgspec import Meta, Struct

from plait.api.launch import launch
from plait.api.options import RunOptions
from plait.engine.result import Result, unstarted
from plait.flow.bundle import load_file
from plait.flow.describe import NodeType, flow_schema, node_types
from plait.flow.edits.clipboard import copy
from plait.flow.edits.fit import Fits, fits
from plait.flow.edits.operations import Handle, Operation
from plait.flow.edits.presets import PRESETS, Preset
from plait.flow.edits.settings import FLOW_SETTINGS
from plait.flow.examples import examples
from plait.flow.node import Effect
from plait.models.messages import Attachment
from plait.models.model import Lane
from plait.server.endpoints import Params, Routes
from plait.server.runs.routes import Key
from plait.server.studio.documents import Edited
from plait.server.studio.folder import FlowEntry
from plait.server.studio.listing import RunRow
from plait.server.studio.studio import Studio
from plait.server.studio.view import FlowView
from plait.store.chats import join_chat
from plait.store.database import database
from plait.support.errors import Refused

routes = Routes()


class Catalogue(Struct):
    folder: str
    """The studio's folder, which is also the project that tools work in."""
    types: list[NodeType]
    presets: list[Preset]
    """Where a type has presets, the palette offers them in its place."""
    flow_settings: dict[str, Any]
    """A JSON Schema of the flow's own settings, like a node type's `settings`."""


class GalleryItem(Struct):
    template: str
    name: str
    description: str
    view: FlowView
    """To draw a thumbnail from."""


class FlowParams(Params):
    flow: str


class CreateParams(Params):
    name: str | None = None
    """The flow's title. Its file gets a free name like it."""
    template: str | None = None
    """An example's. Without one, the flow holds only its input node."""


class RenameParams(FlowParams):
    to: str | None = None
    """The file's new path inside the folder, suffix or not. By default, one like its title."""


class Discarded(Struct):
    kept_at: str


class TabParams(FlowParams, kw_only=True):
    tab: Key
    """Made up by each browser tab, to tell its own changes from those of others."""
    change: Key | None = None
    """Made up for each change, so that one sent again after a lost reply is not made twice."""


class _ChangeParams(TabParams):
    base: str
    """The `version` that the person was looking at when they began this change."""


class EditParams(_ChangeParams):
    operations: Annotated[list[Operation], Meta(max_length=5_000)]
    gesture: str | None = None
    """Changes in a row with the same gesture, such as typing in one field, undo as one."""


class TextParams(_ChangeParams):
    text: str
    gesture: str | None = None


class CopyParams(FlowParams):
    nodes: list[str]


class Copied(Struct):
    text: str


class FitParams(FlowParams):
    handle: Handle


class Upload(Params):
    name: str
    media_type: str
    data: bytes


class StartParams(FlowParams):
    key: Key | None = None
    """Made up for each press of Run. `stopStart` takes it, and sending it twice starts one run."""
    message: str | None = None
    """If left out, the input node's."""
    timezone: str | None = None
    session: str | None = None
    model: str | None = None
    lane: Lane | None = None
    """`relay` is refused unless `readRelay` says that the user is signed in."""
    attachments: list[Upload] = []
    budget: float | None = None
    allow: list[Effect] = []


@routes.add("GET", "/api/catalogue")
def catalogue(studio: Studio, params: Params) -> Catalogue:
    top = flow_schema()["properties"]
    schema = {"type": "object", "properties": {key: top[key] for key in FLOW_SETTINGS}}
    root = str(studio.folder.root)
    return Catalogue(root, node_types(), PRESETS, schema)


@routes.add("GET", "/api/examples")
def list_examples(studio: Studio, params: Params) -> list[GalleryItem]:
    with TemporaryDirectory() as scratch:
        preview = Studio(Path(scratch))
        return [
            GalleryItem(name, each.name, each.description, preview.create(None, name).view())
            for name, each in examples().items()
        ]


@routes.add("GET", "/api/flows")
def list_flows(studio: Studio, params: Params) -> list[FlowEntry]:
    return studio.folder.flows()


@routes.add("POST", "/api/flows")
def create_flow(studio: Studio, params: CreateParams) -> FlowView:
    return studio.create(params.name, params.template).view()


@routes.add("GET", "/api/flow")
def read_flow(studio: Studio, params: FlowParams) -> FlowView:
    return studio.open(params.flow).view()


@routes.add("POST", "/api/flow/rename")
def rename_flow(studio: Studio, params: RenameParams) -> FlowView:
    """Moves the file, as `plait mv` does. The title is the flow's setting `name`."""
    return studio.rename(params.flow, params.to).view()


@routes.add("POST", "/api/flow/delete")
def delete_flow(studio: Studio, params: FlowParams) -> Discarded:
    """The file goes to Plait's trash folder."""
    return Discarded(str(studio.folder.discard(studio.folder.existing(params.flow))))


@routes.add("POST", "/api/flow/edit")
def edit_flow(studio: Studio, params: EditParams) -> Edited:
    """Applies to the file as it is now, and saves. 409 if that would undo someone else's change."""
    flow, change = studio.open(params.flow), (params.tab, params.base, params.operations)
    return flow.once(params.change, partial(flow.edit, *change, params.gesture))


@routes.add("POST", "/api/flow/text")
def save_text(studio: Studio, params: TextParams) -> Edited:
    """Replaces the whole text, even by one that does not parse. 409 unless `base` is current."""
    flow, change = studio.open(params.flow), (params.tab, params.base, params.text)
    return flow.once(params.change, partial(flow.replace, *change, params.gesture))


@routes.add("POST", "/api/flow/undo")
def undo(studio: Studio, params: TabParams) -> Edited:
    flow = studio.open(params.flow)
    return flow.once(params.change, partial(flow.undo, params.tab))


@routes.add("POST", "/api/flow/redo")
def redo(studio: Studio, params: TabParams) -> Edited:
    flow = studio.open(params.flow)
    return flow.once(params.change, partial(flow.redo, params.tab))


@routes.add("POST", "/api/flow/copy")
def copy_nodes(studio: Studio, params: CopyParams) -> Copied:
    """The nodes as YAML, with their members, the wires among them and their layout."""
    return Copied(copy(studio.open(params.flow).graph(), params.nodes))


@routes.add("POST", "/api/flow/fits")
def find_fits(studio: Studio, params: FitParams) -> Fits:
    """Ask once, when a drag begins."""
    return fits(studio.open(params.flow).graph(), params.handle)


@routes.add("GET", "/api/runs")
def list_runs(studio: Studio, params: FlowParams) -> list[RunRow]:
    """The flow's latest runs, newest first."""
    return studio.runs_of(params.flow)


@routes.add("POST", "/api/runs")
async def start_run(studio: Studio, params: StartParams) -> Result:
    """Returns at once: `running` with the id to follow, or `refused` with `problems`."""
    options: RunOptions = {
        "project": studio.folder.root,
        "timezone": params.timezone,
        "session": params.session,
        "model": params.model,
        "lane": params.lane,
        "attach": [Attachment(a.media_type, a.data, a.name) for a in params.attachments],
        "budget": params.budget,
        "allow": params.allow,
    }
    path = studio.folder.existing(params.flow)
    try:
        bundle = await asyncio.to_thread(load_file, path)
    except Refused as refusal:
        return Result.of([unstarted(refusal)])
    result = studio.runs.start(partial(launch, bundle, params.message, options), params.key)
    if result.run and params.session:
        join_chat(database(), result.run, params.session)
    return result
