"""The rules that a graph's structure must follow, whatever its node types."""

from graphlib import CycleError, TopologicalSorter

from plait.flow.check import Check
from plait.flow.file import MAX_NESTING
from plait.flow.graph import Graph, Unreadable
from plait.flow.wire_rules import check_wires
from plait.support.errors import shorten, suggest


def check_graph(graph: Graph) -> None:
    """Add what is wrong with `graph` to its problems and warnings. Its sub-flows come first."""
    _check_start(graph)
    _check_holdings(graph)
    _check_nesting(graph)
    check_wires(graph)
    for node_id, node in (graph.nodes | graph.badges).items():
        node.check(Check(graph, node_id))
    _warn_of_idle_nodes(graph)


def _check_start(graph: Graph) -> None:
    starts = [id for id, node in graph.nodes.items() if node.role == "start"]
    if not starts:
        remedy = "Add one: a Message node, of type 'input'."
        graph.document.report(("nodes",), "The flow has no input node.", remedy)
    for extra in starts[1:]:
        Check(graph, extra).error(f"The flow already has the input '{starts[0]}'.", "Remove one.")


def _check_holdings(graph: Graph) -> None:
    owners: dict[str, str] = {}
    for node_id, node in graph.nodes.items():
        check = Check(graph, node_id)
        for index, member in enumerate(node.members()):
            if member not in graph.nodes:
                remedy = suggest(member, graph.nodes)
                check.error(f"There is no node '{shorten(member)}'.", remedy, "nodes", index)
            elif member in owners:
                cause = f"'{member}' is already a member of '{owners[member]}'."
                check.error(cause, "List a node once, in one container; copy it.", "nodes", index)
            elif graph.nodes[member].role in ("start", "window"):
                cause = f"'{member}' cannot be a member of a container."
                check.error(cause, "Take it out, and use a wire.", "nodes", index)
            owners.setdefault(member, node_id)
        for index, callee in enumerate(node.callees()):
            if callee in graph.nodes and graph.nodes[callee].role not in ("step", "tool"):
                remedy = "List a tool, an agent, a container or a flow."
                check.error(f"'{callee}' cannot be called as a tool.", remedy, "tools", index)


def _check_nesting(graph: Graph) -> None:
    holders = {id: held for id in graph.nodes if (held := graph.held_by(id))}
    depths = {id: inner.depth + 1 for id, inner in graph.subflows.items()}
    try:
        for node_id in TopologicalSorter(holders).static_order():
            if node_id in holders:
                depths[node_id] = 1 + max(depths.get(name, 1) for name in holders[node_id])
    except CycleError as error:
        circle = error.args[1][::-1]
        remedy = "Remove one of them from the other's members or tools."
        cause = f"'{circle[0]}' contains itself: {shorten(' holds '.join(circle), 500)}."
        Check(graph, circle[0]).error(cause, remedy)
        return
    graph.depth = max(depths.values(), default=1)
    if graph.depth > MAX_NESTING + 1:
        cause = f"Nodes are nested over {MAX_NESTING} levels deep here."
        Check(graph, max(depths, key=depths.__getitem__)).error(cause, "Flatten the flow.")


def _warn_of_idle_nodes(graph: Graph) -> None:
    watched = {wire.source for wire in graph.wires}
    for node_id, node in graph.nodes.items():
        if node_id in graph.owners or node_id in graph.called or isinstance(node, Unreadable):
            continue
        incoming, outgoing = graph.wires_into(node_id), graph.wires_from(node_id)
        if node.role == "step" and not incoming:
            remedy = f"It takes the run's message. To say so, wire '{graph.start or 'ask'}' to it."
            Check(graph, node_id).warn("No wire leads into this node.", remedy)
        elif node.role == "tool" and not (incoming and node_id in watched):
            ends = [wire.source for wire in incoming] + [wire.target for wire in outgoing]
            if agent := next((id for id in ends if graph.nodes[id].group == "Think"), None):
                cause = f"A data wire joins this tool to '{agent}', so the model cannot call it."
                remedy = f"If it should, remove the wire and add it to the tools of '{agent}'."
                Check(graph, node_id).warn(cause, remedy)
            elif not incoming:
                remedy = "Add it to an agent's tools, or wire text into it."
                Check(graph, node_id).warn("This tool is never used.", remedy)
