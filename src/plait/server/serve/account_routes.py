"""What an account has beside its runs: chat links, sessions and memories."""

from typing import Annotated

from msgspec import Meta, Struct

from plait.flow.bundle import SUFFIXES
from plait.server.endpoints import Params, Routes
from plait.server.serve.api import Call, Name
from plait.server.serve.errors import Rejected, reject
from plait.store import links, memories, peers, sessions
from plait.store.database import database
from plait.store.links import Link
from plait.store.memories import Memory
from plait.store.owners import Owner
from plait.store.sessions import Session
from plait.support.errors import shorten

_MOST_LINKS = 100

routes = Routes()


class FlowParams(Params):
    flow: Name


class NewLinkParams(FlowParams):
    rate: Annotated[int, Meta(ge=1, le=10_000)] = links.USUAL_RATE


class LinkParams(Params):
    link: Name


class StateParams(FlowParams, kw_only=True):
    user: Name | None = None


class SessionParams(StateParams):
    session: Name


class MemoryParams(StateParams):
    memory: Name


class NewLink(Struct):
    link: Link
    path: str


@routes.add("POST", "/api/links")
async def create_link(call: Call, params: NewLinkParams) -> NewLink:
    """Let anyone with the address chat with a flow, `rate` messages a minute, at your cost.

    Put the server's address before `path`. It is shown only this once.
    """
    db, owner = database(), call.caller.owner
    flow = call.service.flow(call.caller, params.flow)
    if len(links.list_links(db, owner)) >= _MOST_LINKS:
        cause = f"An account may have {_MOST_LINKS} links."
        raise reject(409, "too_many_links", cause, "Revoke one first.")
    return NewLink(*links.add_link(db, owner, flow.name, params.rate))


@routes.add("GET", "/api/links")
async def list_links(call: Call, params: Params) -> list[Link]:
    """This account's chat links."""
    return links.list_links(database(), call.caller.owner)


@routes.add("POST", "/api/links/{link}/revoke")
async def revoke_link(call: Call, params: LinkParams) -> Link:
    """From now on, nobody can use this link."""
    for link in links.list_links(database(), call.caller.owner):
        if link.id == params.link:
            links.revoke_link(database(), link.id)
            return link
    raise _unknown("link", params.link)


@routes.add("GET", "/api/flows/{flow}/sessions")
async def list_sessions(call: Call, params: StateParams) -> list[Session]:
    """The conversations of this account, or of one `user` of it, with a flow; the latest first."""
    flow = call.service.flow(call.caller, params.flow)
    return sessions.list_sessions(database(), flow.name, call.caller.owner_for(params.user))


@routes.add("POST", "/api/flows/{flow}/sessions/forget")
async def forget_session(call: Call, params: SessionParams) -> None:
    """Have the flow forget a conversation. Its runs stay."""
    flow = call.service.flow(call.caller, params.flow)
    owner = call.caller.owner_for(params.user)
    if not peers.forget_session(database(), flow.name, owner, params.session, SUFFIXES):
        raise _unknown("session", params.session)


@routes.add("GET", "/api/flows/{flow}/memories")
async def list_memories(call: Call, params: StateParams) -> list[Memory]:
    """What a flow's characters remember of this account, or of one `user` of it; newest first."""
    flow = call.service.flow(call.caller, params.flow)
    return memories.list_memories(database(), flow.name, call.caller.owner_for(params.user))


@routes.add("POST", "/api/flows/{flow}/memories/forget")
async def forget_memory(call: Call, params: MemoryParams) -> Memory:
    """Have a character forget one memory."""
    for memory in await list_memories(call, params):
        if memory.id == params.memory:
            owner = Owner(params.flow, memory.node, call.caller.owner_for(params.user))
            memories.forget_memory(database(), owner, memory.id)
            return memory
    raise _unknown("memory", params.memory)


def _unknown(kind: str, name: str) -> Rejected:
    cause = f"There is no {kind} '{shorten(name)}'."
    return reject(404, f"unknown_{kind}", cause, "It may be gone already.")
