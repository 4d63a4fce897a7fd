"""The rules for wires: ports exist and match, walls hold, and nothing goes in a circle."""

from collections import Counter
from graphlib import CycleError, TopologicalSorter

from plait.flow.graph import Graph, Unreadable
from plait.flow.wires import Wire
from plait.support.errors import shorten, suggest

Fault = tuple[str, str, str]
"""A cause, a remedy, and the node at fault."""

_CARGO = {"text": "text", "json": "JSON", "messages": "messages", "report": "a report"}


def check_wires(graph: Graph) -> None:
    seen: set[tuple[str, str, str, str]] = set()
    arrivals: Counter[tuple[str, str]] = Counter()
    for wire in graph.wires:
        ends = (wire.source, wire.source_port, wire.target, wire.target_port)
        arrivals[ends[2:]] += 1
        fault = wire_fault(graph, wire)
        if not fault and ends in seen:
            cause = f"'{wire.source} -> {wire.target}' is wired twice."
            fault = cause, "Remove one of the two.", wire.target
        elif not fault and arrivals[ends[2:]] > 1 and graph.configures(wire):
            cause = f"The port '{wire.target_port}' takes one wire."
            fault = cause, "Remove the others, or join them in a template.", wire.target
        if fault:
            graph.document.report(("wires", wire.index), *fault)
        seen.add(ends)
    _check_cycles(graph)


def wire_fault(graph: Graph, wire: Wire) -> Fault | None:
    """Why this wire cannot join its two ends, if it cannot."""
    source, target = graph.nodes[wire.source], graph.nodes[wire.target]
    if isinstance(source, Unreadable) or isinstance(target, Unreadable):
        return None
    outputs = graph.out_ports(wire.source)
    inputs = {port.name: port for port in target.inputs}
    if not outputs:
        return "No wire can leave this node.", "Wire from the node before it.", wire.source
    if not inputs:
        return "No wire can lead into this node.", "Remove or reverse the wire.", wire.target
    if wire.target_port not in inputs:
        cause = f"There is no input port '{wire.target_port}'."
        return cause, suggest(wire.target_port, inputs), wire.target
    if wire.source_port and wire.source_port not in outputs:
        cause = f"There is no output port '{wire.source_port}'."
        return cause, suggest(wire.source_port, outputs), wire.source
    if target.role == "window":
        return None
    if not wire.source_port:
        remedy = f"Write it like '{wire.source}.{next(iter(outputs))} -> {wire.target}'."
        return "A wire from this node must name its port.", remedy, wire.source
    cargo, accepted = outputs[wire.source_port].type, inputs[wire.target_port].accepts
    if cargo not in accepted:
        cause = (
            f"'{wire.source}.{wire.source_port}' gives {_CARGO[cargo]}, but "
            f"'{wire.target}.{wire.target_port}' takes {' or '.join(_CARGO[a] for a in accepted)}."
        )
        remedy = "Use ports of one type; `plait nodes` lists them. A template makes text of any."
        return cause, remedy, wire.target
    return None if source.role == "constant" else _wall_fault(graph, wire)


def _wall_fault(graph: Graph, wire: Wire) -> Fault | None:
    member = next((id for id in (wire.source, wire.target) if id in graph.owners), None)
    if member is None:
        return None
    owner = graph.owners[member]
    if graph.owners.get(wire.source) == graph.owners.get(wire.target):
        cause = f"'{wire.source}' and '{wire.target}' are both members of '{owner}'."
        return cause, "Remove the wire: the container passes text between its members.", member
    cause = f"The wire '{wire.source} -> {wire.target}' crosses the wall of '{owner}'."
    return cause, f"Wire '{owner}' itself, or take '{member}' out of it.", member


def _check_cycles(graph: Graph) -> None:
    order = {node_id: place for place, node_id in enumerate(graph.nodes)}
    if all(order[wire.source] < order[wire.target] for wire in graph.wires):
        return
    sources = {id: [wire.source for wire in graph.wires_into(id)] for id in graph.nodes}
    try:
        TopologicalSorter(sources).prepare()
    except CycleError as error:
        circle = error.args[1]
        closing = next(wire for wire in graph.wires_into(circle[-1]) if wire.source == circle[-2])
        cause = f"The wires form a cycle: {shorten(' -> '.join(circle), 500)}."
        remedy = "Remove one of them. To repeat nodes, make them members of a 'loop'."
        graph.document.report(("wires", closing.index), cause, remedy, circle[0])
