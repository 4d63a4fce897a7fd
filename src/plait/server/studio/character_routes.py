"""What a character keeps outside the flow's file: memories, revisions and sparks."""

from msgspec import Struct

from plait.api import state
from plait.server.endpoints import Routes
from plait.server.studio.flow_routes import FlowParams
from plait.server.studio.listing import RunRow
from plait.server.studio.studio import Studio
from plait.store.memories import Memory
from plait.store.revisions import Revision

routes = Routes()


class CharacterParams(FlowParams):
    node: str


class CharacterState(Struct):
    """Each list has its newest first."""

    memories: list[Memory]
    revisions: list[Revision]
    sparks: list[RunRow]
    """Those among the flow's latest runs. `stopRun` stops one."""


class MemoryParams(FlowParams):
    id: str


class EditMemoryParams(MemoryParams):
    text: str
    importance: int


class RevertParams(CharacterParams):
    to: int
    """A revision's number, or 0 for the flow's prompt alone."""


@routes.add("GET", "/api/character")
def read_character(studio: Studio, params: CharacterParams) -> CharacterState:
    path, node = studio.folder.existing(params.flow), params.node
    return CharacterState(
        [each for each in state.list_memories(path) if each.node == node],
        [each for each in reversed(state.list_revisions(path)) if each.node == node],
        [run for run in studio.runs_of(params.flow) if run.sparked_by == node],
    )


@routes.add("POST", "/api/character/memory")
def edit_memory(studio: Studio, params: EditMemoryParams) -> None:
    path = studio.folder.existing(params.flow)
    state.edit_memory(path, params.id, params.text, params.importance)


@routes.add("POST", "/api/character/forget")
def delete_memory(studio: Studio, params: MemoryParams) -> None:
    state.delete_memory(studio.folder.existing(params.flow), params.id)


@routes.add("POST", "/api/character/revert")
def revert_revision(studio: Studio, params: RevertParams) -> None:
    """Puts that revision in force. None is deleted."""
    state.revert_revision(studio.folder.existing(params.flow), params.to, params.node)
