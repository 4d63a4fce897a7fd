"""Chooses which of a run's steps a fork inherits: all but those of one node and what follows it."""

import re
from collections.abc import Iterable

from msgspec import Raw, Struct, json, structs

from plait.engine.events import NodeStart, ToolStart
from plait.engine.journal import History, Step
from plait.engine.places import Place, Places
from plait.engine.playback import RAISED
from plait.flow.graph import Graph
from plait.support.errors import Problem, Refused, shorten, suggest

_ACTIVATIONS = "!activations"
_FAILURE = "/!failure"
_ROUND = re.compile(r"/(?:leg|tool)/([0-9]+)(?=/|$)")
# Any other id is respelt or cut to make a name that providers accept.
_KEPT_ID = re.compile(r"[a-zA-Z_][a-zA-Z0-9_-]{0,55}")


class Inheritance(Struct):
    steps: list[Step]
    changed: list[str]
    """Nodes before the fork's that have been edited, and so run again too."""


class _Activation(Struct, array_like=True):
    node: str
    path: str
    parent: str
    seq: int | None
    """None if only a run that this one was forked from came to it."""


def inheritance(history: History, before: Graph, now: Graph, node: str) -> Inheritance:
    places, old_places = Places(now), Places(before)
    runnable = [name for name, place in places.items() if place.node.role != "window"]
    if node not in runnable:
        cause = f"No node '{shorten(node)}' runs in this flow."
        raise Refused(Problem(cause, suggest(node, runnable)))
    # A changed input shows in a step's fingerprint, but a changed setting may not.
    edited = {name for name, place in places.items() if _differs(place, old_places.get(name))}
    met = _activations(history, old_places, {node, *edited})
    ran = {each.node for each in met.values()}

    origins = {node} if node in ran else {node, *places.callers(node)}
    later = {name for origin in origins for name in places.followers(origin)}
    dropped = _from_there_on(met, origins, later, places)
    dropped |= _later_rounds(history.steps, dropped)

    ahead = {each.node for path, each in met.items() if not _within(path, dropped)}
    ahead |= {name for name in edited - ran if not _within(name, later | origins)}
    dropped |= {p for p, each in met.items() if each.node in edited and _is_leaf(places[each.node])}
    dropped |= _later_rounds(history.steps, dropped)

    # A failure that a wire caught is tried again if anything in it is new.
    callers = {caller for name in edited for caller in places.callers(name)}
    touched = _around(edited | callers | (old_places.keys() - places.keys()))
    retried = _around(dropped | {path for path, each in met.items() if each.node in touched})
    changed = [name for name in places if name in edited and name in ahead]
    return Inheritance(_steps_left(history, met, dropped, retried), changed)


def _activations(history: History, places: Places, suspects: set[str]) -> dict[str, _Activation]:
    """By path. Each call that an agent made to a tool counts as one of that tool's."""
    met: dict[str, _Activation] = {}
    for event in history.events:
        if not (event.node and event.path):
            continue
        if type(event) is NodeStart:
            start = _Activation(event.node, event.path, event.parent or "", event.seq)
            met.setdefault(event.path, start)
        elif type(event) is ToolStart and event.node in places:
            tools = _tools_named(event.tool, places[event.node])
            # If names leave a doubt, the call runs again rather than go stale.
            if tool := max(tools, key=lambda name: name in suspects, default=None):
                met.setdefault(event.call, _Activation(tool, event.call, event.path, event.seq))
    # A fork holds steps of nodes that it never came to, so it is told whose they are.
    if step := history.steps.get(_ACTIVATIONS):
        for each in json.decode(step.result, type=list[_Activation]):
            met.setdefault(each.path, structs.replace(each, seq=None))
    return met


def _tools_named(called: str, agent: Place) -> list[str]:
    """The nodes that a call may be for. Those that take a message start by themselves."""
    graph, listed = agent.graph, agent.node.callees()
    if called in listed:
        ids = [called]
    else:
        ids = [id for id in listed if called.startswith(f"{id}_") or not _KEPT_ID.fullmatch(id)]
    tools = [id for id in ids if graph.node(id).role == "tool" and id not in graph.subflows]
    return [agent.scope + id for id in tools]


def _from_there_on(
    met: dict[str, _Activation], origins: set[str], later: set[str], places: Places
) -> set[str]:
    """The paths of the origins and what followed them. Each item of a map has its own order."""
    since: dict[str, int] = {}
    for each in met.values():
        for above in ("", *_prefixes(each.path)) if each.node in origins else ():
            since.setdefault(above, each.seq or 0)
    leading = {name for origin in origins for name in places.leaders(origin)}

    def follows(each: _Activation) -> bool:
        # In a loop every member follows every other, but not in the first pass.
        if each.node in leading and each.path == f"{each.parent}/1/{places[each.node].id}":
            return False
        return each.seq is None or each.seq >= since.get(each.parent, 0)

    return {
        path
        for path, each in met.items()
        if each.node in origins or (each.node in later and follows(each))
    }


def _later_rounds(keys: Iterable[str], dropped: set[str]) -> set[str]:
    """All that an agent did after it called a node that runs again."""
    first: dict[str, int] = {}
    for agent, number in (found for path in dropped for found in _rounds(path)):
        first[agent] = min(number, first.get(agent, number))
    return {
        f"{agent}/{kind}/{number}"
        for key in keys
        for agent, number in _rounds(key)
        if number > first.get(agent, number)
        for kind in ("leg", "tool")
    }


def _rounds(path: str) -> list[tuple[str, int]]:
    return [(path[: found.start()], int(found[1])) for found in _ROUND.finditer(path)]


def _steps_left(
    history: History, met: dict[str, _Activation], dropped: set[str], retried: set[str]
) -> list[Step]:
    failed = {key.removesuffix(_FAILURE) for key in history.steps if key.endswith(_FAILURE)}
    still_failed = {path for path in failed - retried if not _within(path, dropped)}

    def stays(key: str) -> bool:
        owner = key.rpartition("/")[0]
        if key.endswith(_FAILURE):
            return owner in still_failed
        if key.endswith(RAISED):  # A replay of the fork has to meet that failure too.
            return _within(key, still_failed)
        is_briefing = owner.endswith("/context") and owner not in met
        return key != _ACTIVATIONS and (is_briefing or not _within(key, dropped))

    steps = [
        structs.replace(step, state="inherited") if step.state == "done" else step
        for key, step in history.steps.items()
        if stays(key)
    ]
    return [*steps, Step(_ACTIVATIONS, "", "inherited", Raw(json.encode(list(met.values()))))]


def _is_leaf(place: Place) -> bool:
    return not place.node.members() and place.node.subflow() is None


def _differs(place: Place, old: Place | None) -> bool:
    def essence(place: Place) -> object:
        incoming = place.graph.wires_into(place.id)
        wires = [(wire.source, wire.source_port, wire.target_port) for wire in incoming]
        return structs.replace(place.node, name="", description=""), wires

    if place.node.role in ("start", "window"):
        return False
    if old is None:  # A new badge is an edit of its agent.
        return place.id not in place.graph.badges
    return essence(place) != essence(old)


def _prefixes(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:end]) for end in range(1, len(parts) + 1)]


def _around(paths: set[str]) -> set[str]:
    return {above for path in paths for above in _prefixes(path)}


def _within(path: str, roots: set[str]) -> bool:
    return not roots.isdisjoint(_prefixes(path))
