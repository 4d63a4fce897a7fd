"""Which node holds which: a container its members, and an agent its tools."""

from collections.abc import Sequence

from plait.flow.edits.draft import (
    MEMBERS,
    TOOLS,
    Draft,
    blank_node,
    has_setting,
    names_in,
    refusal,
    required_settings,
)
from plait.flow.edits.fit import Drag, holders_of
from plait.flow.edits.layout import unplace
from plait.flow.edits.operations import Handle
from plait.flow.edits.references import unlist
from plait.flow.edits.wiring import cut
from plait.flow.graph import Graph
from plait.flow.wires import Wire
from plait.support.errors import Refused


def move(draft: Draft, node_ids: Sequence[str], container: str | None, index: int | None) -> None:
    for node_id in node_ids:
        draft.require(node_id)
    moved = set(node_ids)
    if container is not None:
        settings, graph = draft.settings(container), draft.graph
        _check_members(graph, node_ids, container)
        members = [name for name in names_in(settings, MEMBERS) if name not in moved]
        place = len(members) if index is None else max(index, 0)
        draft.set_names(settings, MEMBERS, [*members[:place], *node_ids, *members[place:]])
        cut(draft, lambda wire: {wire.source, wire.target} & moved and _meets_walls(graph, wire))
        unplace(draft, node_ids)
    for owner, settings in draft.nodes.items():
        if owner != container:
            unlist(draft, settings, MEMBERS, moved)


def can_be_member(graph: Graph, node_id: str) -> bool:
    node = graph.nodes[node_id]
    return node.role != "start" and node.default_port() is not None


def _check_members(graph: Graph, node_ids: Sequence[str], container: str) -> None:
    if not has_setting(graph.nodes[container], MEMBERS):
        raise refusal(f"'{container}' is not a container.", node=container)
    holders = holders_of(graph, container)
    for node_id in node_ids:
        if not can_be_member(graph, node_id):
            raise refusal(f"'{node_id}' cannot be a member of a container.", "Use a wire.", node_id)
        if node_id in holders:
            raise refusal(f"'{node_id}' would end up containing itself.", node=node_id)


def _meets_walls(graph: Graph, wire: Wire) -> bool:
    if wire.source not in graph.nodes or wire.target not in graph.nodes:
        return False
    return not graph.is_constant(wire) and graph.nodes[wire.target].role != "window"


def give_tool(draft: Draft, agent: str, tool: str) -> None:
    settings, graph = draft.settings(agent), draft.graph
    if not has_setting(graph.nodes[agent], TOOLS):
        raise refusal(f"'{agent}' cannot use tools.", "Give them to an agent.", agent)
    if tool in names_in(settings, TOOLS):
        return
    if tool in graph.nodes:
        if problem := Drag(graph, Handle(agent, "tools")).tool_problem(tool):
            raise Refused(problem)
    elif (node := blank_node(tool)).role != "tool":
        raise refusal(f"'{tool}' is not a tool type.", "Add the node first, then give it.", agent)
    elif required := required_settings(type(node)):  # A badge has no room for settings.
        tool = draft.add(node.title, {"type": tool, **required})
    draft.set_names(settings, TOOLS, [*names_in(settings, TOOLS), tool])
