"""Chooses which of a run's steps a fork inherits: all but those of one node and what follows it."""

import re
from collections.abc import Iterable, Iterator

from msgspec import Raw, Struct, json, structs

from plait.engine.events import NodeStart
from plait.engine.journal import History, Step
from plait.engine.playback import RAISED
from plait.flow.graph import Graph
from plait.support.errors import Problem, Refused, shorten, suggest

Place = tuple[Graph, str]

_ACTIVATIONS = "!activations"
_FAILURE = "/!failure"
_ROUND = re.compile(r"/(?:leg|tool)/([0-9]+)(?=/|$)")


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
    places, old_places = dict(_places(now)), dict(_places(before))
    if node not in places or places[node][0].nodes[places[node][1]].role == "window":
        runnable = [
            name for name, (graph, id) in places.items() if graph.nodes[id].role != "window"
        ]
        raise Refused(
            Problem(f"No node '{shorten(node)}' runs in this flow.", suggest(node, runnable))
        )
    met = _activations(history)
    ran = any(each.node == node for each in met.values())
    origins = {node} if ran else {node, *_callers(node, places)}
    later = {name for origin in origins for name in _followers(origin, places)}
    dropped = _from_there_on(met, origins, later, places)
    dropped |= _later_rounds(history.steps, dropped)

    # A changed input shows in a step's fingerprint, but a changed setting may not.
    edited = {name for name, place in places.items() if _differs(place, old_places.get(name))}
    edited |= {caller for name in edited for caller in _callers(name, places, "tool")}
    ahead = {each.node for path, each in met.items() if not _within(path, dropped)}
    changed = [n for n in places if n in edited and (n in ahead or not _within(n, later | origins))]
    dropped |= {p for p, each in met.items() if each.node in edited and _is_leaf(places[each.node])}

    touched = _around(edited | (old_places.keys() - places.keys()))
    retried = _around(dropped | {path for path, each in met.items() if each.node in touched})
    return Inheritance(_steps_left(history, met, dropped, retried), changed)


def _activations(history: History) -> dict[str, _Activation]:
    """A fork holds steps of nodes that it never came to, so it is told whose they are."""
    met: dict[str, _Activation] = {}
    for event in history.events:
        if type(event) is NodeStart and event.node and event.path and event.path not in met:
            met[event.path] = _Activation(event.node, event.path, event.parent or "", event.seq)
    if step := history.steps.get(_ACTIVATIONS):
        for each in json.decode(step.result, type=list[_Activation]):
            met.setdefault(each.path, structs.replace(each, seq=None))
    return met


def _from_there_on(
    met: dict[str, _Activation], origins: set[str], later: set[str], places: dict[str, Place]
) -> set[str]:
    """The paths of the origins and what followed them. Each item of a map has its own order."""
    since: dict[str, int] = {}
    for each in met.values():
        for above in ("", *_prefixes(each.path)) if each.node in origins else ():
            since.setdefault(above, each.seq or 0)
    leading = {name for origin in origins for name in _leaders(origin, places)}

    def follows(each: _Activation) -> bool:
        if each.node in leading and each.path == f"{each.parent}/1/{places[each.node][1]}":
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


def _places(
    graph: Graph, scope: str = "", around: tuple[Graph, ...] = ()
) -> Iterator[tuple[str, Place]]:
    for node_id in graph.nodes:
        yield scope + node_id, (graph, node_id)
        if (inner := graph.subflows.get(node_id)) and inner not in around:
            yield from _places(inner, f"{scope}{node_id}/", (*around, graph))


def _followers(name: str, places: dict[str, Place]) -> set[str]:
    """The nodes that can run after this one has, at its own level and at each level around it."""
    graph, node_id = places[name]
    scope = name.removesuffix(node_id)
    found: set[str] = set()
    pending, seen = [node_id], {node_id}
    while pending:
        current = pending.pop()
        after = [wire.target for wire in graph.wires_from(current)]
        around = [id for id, node in graph.nodes.items() if current in node.callees()]
        if owner := graph.owners.get(current):
            after += graph.nodes[owner].members_after(current)
            around.append(owner)
        found.update(after)
        pending += [id for id in (*after, *around) if id not in seen]
        seen.update(after, around)
    outer = _followers(scope[:-1], places) if scope else set()
    return {scope + id for id in found} | outer


def _leaders(name: str, places: dict[str, Place]) -> set[str]:
    """In each container around this node, the members up to the one that holds it."""
    graph, node_id = places[name]
    scope = name.removesuffix(node_id)
    found = _leaders(scope[:-1], places) if scope else set()
    while owner := graph.owners.get(node_id):
        members = list(graph.nodes[owner].members())
        found.update(scope + id for id in members[: members.index(node_id) + 1])
        node_id = owner
    return found


def _callers(name: str, places: dict[str, Place], role: str | None = None) -> list[str]:
    graph, node_id = places[name]
    if node_id not in graph.called or role not in (None, graph.nodes[node_id].role):
        return []
    scope = name.removesuffix(node_id)
    return [scope + id for id, node in graph.nodes.items() if node_id in node.callees()]


def _is_leaf(place: Place) -> bool:
    node = place[0].nodes[place[1]]
    return not node.members() and node.subflow() is None


def _differs(place: Place, old: Place | None) -> bool:
    def essence(graph: Graph, node_id: str) -> object:
        wires = [(w.source, w.source_port, w.target_port) for w in graph.wires_into(node_id)]
        return structs.replace(graph.nodes[node_id], name="", description=""), wires

    if place[0].nodes[place[1]].role in ("start", "window"):
        return False
    return old is None or essence(*place) != essence(*old)


def _prefixes(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:end]) for end in range(1, len(parts) + 1)]


def _around(paths: set[str]) -> set[str]:
    return {above for path in paths for above in _prefixes(path)}


def _within(path: str, roots: set[str]) -> bool:
    return not roots.isdisjoint(_prefixes(path))
