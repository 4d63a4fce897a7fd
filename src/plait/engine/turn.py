"""An agent's turn in a conversation: whose it is, and what its tools add before it begins."""

import os
from abc import abstractmethod
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from plait.engine.context import Context
from plait.store.owners import Owner
from plait.store.peers import session_with


class Seat(Struct):
    """Where a node's history, memories and limits are kept."""

    owner: Owner
    session: str | None
    caller: str | None = None
    """The character that it is talking to, if it is not talking to a person."""


class Briefer:
    """A tool type that has something to tell its agent at the start of each turn."""

    __slots__ = ()

    @abstractmethod
    async def brief(self, ctx: Context, task: str) -> str:
        """A section for the system message. What it reads is a step under `context/`."""


def seat_of(ctx: Context) -> Seat:
    """A flow that is messaged is a character in its own right. A sub-flow is part of its parent."""
    options = ctx.run.options
    flow, session = options.identity or ctx.run.bundle.identity, options.session
    name, caller = _character(ctx), None
    named = not Path(flow).is_absolute()
    for hop in reversed(list(hops_to(ctx))):
        path = os.path.realpath(hop.graph.subflows[hop.node_id].path or "")
        sender = os.path.relpath(flow, Path(path).parent) if Path(flow).is_absolute() else flow
        session = session and session_with(session, sender)
        flow, caller = path, hop.graph.name or sender
        if options.identity and named:  # Its name is its path among the served flows.
            flow = os.path.relpath(Path(path).with_suffix(""), ctx.run.bundle.sources.folder)
    if last := next(hops_to(ctx), None):
        to_itself = last.graph.subflows[last.node_id] is last.graph
        name = name.removeprefix(last.scope if to_itself else f"{last.name}/")
    return Seat(Owner(flow, name, options.account or ""), session, caller)


def hops_to(ctx: Context) -> Iterator[Context]:
    """The messages between characters that led here, latest first."""
    above = ctx.parent
    while above and above.parent:
        if above.graph.node(above.node_id).calls_a_peer:
            yield above
        above = above.parent


def _character(ctx: Context) -> str:
    """A tool that runs from a wire acts for the agent that lists it."""
    graph = ctx.graph
    if graph.node(ctx.node_id).role != "tool":
        return ctx.name
    agents = (id for id, node in graph.nodes.items() if ctx.node_id in node.callees())
    return ctx.scope + next(agents, ctx.node_id)
