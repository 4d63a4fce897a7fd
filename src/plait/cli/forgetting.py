"""Says so when a conversation is held with a flow that will remember none of it."""

from plait.agents.node import Agent
from plait.flow.graph import Graph
from plait.nodes.loop import Loop
from plait.nodes.map import Map
from plait.support.errors import Problem


def session_warnings(graph: Graph) -> list[Problem]:
    reached = {place: place[0].node(place[1]) for place in graph.reach(graph.steps)}
    agents = {place for place, node in reached.items() if isinstance(node, Agent)}
    repeated = {
        place
        for (inner, _), node in reached.items()
        if isinstance(node, Loop | Map)
        for place in inner.reach(node.members())
    }
    if not agents or agents - repeated:
        return []
    cause = "No earlier turn will be remembered: agents in a loop or a map have no history."
    remedy = "Put an agent in front of it, to restate each request in full."
    return [Problem(cause, remedy, file=graph.document.file)]
