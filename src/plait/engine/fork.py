"""Chooses which of a run's steps a fork inherits: all but those of one node and what follows it."""

from collections.abc import Iterator

from msgspec import Struct, structs

from plait.engine.events import NodeStart
from plait.engine.journal import History, Step
from plait.engine.playback import RAISED
from plait.flow.graph import Graph
from plait.support.errors import Problem, Refused, shorten, suggest

Place = tuple[Graph, str]


class Inheritance(Struct):
    steps: list[Step]
    changed: list[str]
    """Nodes before the fork's that have been edited, and so run again too."""


def inheritance(history: History, before: Graph, now: Graph, node: str) -> Inheritance:
    places, old_places = dict(_places(now)), dict(_places(before))
    if node not in places or places[node][0].nodes[places[node][1]].role == "window":
        runnable = [
            name for name, (graph, id) in places.items() if graph.nodes[id].role != "window"
        ]
        raise Refused(
            Problem(f"No node '{shorten(node)}' runs in this flow.", suggest(node, runnable))
        )
    starts = [event for event in history.events if type(event) is NodeStart]
    origins = {node} if any(s.node == node for s in starts) else {node, *_callers(node, places)}
    since = next((start.seq for start in starts if start.node in origins), 0)
    later = {name for origin in origins for name in _followers(origin, places)}
    changed = [
        name
        for name, place in places.items()
        if not _within(name, later | origins) and _differs(place, old_places.get(name))
    ]
    # A changed input shows in a step's fingerprint, but a changed setting may not.
    redone = {*changed, *(caller for name in changed for caller in _callers(name, places, "tool"))}
    dropped = {
        start.path or ""
        for start in starts
        if (start.node in redone and start.node in places and _is_leaf(places[start.node]))
        or start.node in origins
        or (start.node in later and start.seq >= since)
    }
    around = {above for path in dropped for above in _prefixes(path)}
    steps = [
        structs.replace(step, state="inherited") if step.state == "done" else step
        for key, step in history.steps.items()
        if not key.endswith(RAISED) and key.removesuffix("/!failure") not in around
        if "/context/" in key or not _within(key, dropped)
    ]
    return Inheritance(steps, changed)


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


def _within(path: str, roots: set[str]) -> bool:
    return not roots.isdisjoint(_prefixes(path))
