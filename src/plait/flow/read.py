"""Turns one file's data into a `Graph`. Problems collect in its document; reading goes on."""

from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

from plait.flow.catalogue import find_type, type_names
from plait.flow.check import Check
from plait.flow.file import FORMAT, MAX_NODES, MAX_WIRES, FlowFile
from plait.flow.graph import Graph, Unreadable
from plait.flow.node import Node
from plait.flow.wires import NAME, End, Wire, count_arrows, parse_chain
from plait.support.errors import PlaitError, Refused, shorten, suggest
from plait.support.yaml import Document, conform


def read_graph(document: Document, path: Path | None, functions: Mapping[str, Node]) -> Graph:
    file = _read_top_level(document)
    name = file.name or (path.stem if path else "")
    graph = Graph(document, path, name, file.description, file.concurrency)
    for node_id, settings in file.nodes.items():
        graph.nodes[node_id] = _read_node(document, node_id, settings)
    for node_id, node in graph.nodes.items():
        for index, callee in enumerate(node.callees()):
            if callee not in graph.nodes and callee not in graph.badges:
                _read_badge(Check(graph, node_id), index, callee, functions)
    for index, text in enumerate(file.wires):
        _read_chain(graph, index, text)
    for at in document.cut_at_hash:
        if at[:1] == ("nodes",) and len(at) > 2 and at[1] in graph.nodes:
            cause = "The text ends at ' #', which starts a comment."
            remedy = "Put all the text in quotes. If it is a comment, put a space after the #."
            Check(graph, str(at[1])).warn(cause, remedy, *at[2:])
    return graph


def _read_top_level(document: Document) -> FlowFile:
    data = document.data
    if not isinstance(data, dict) or not ("plait" in data or "nodes" in data):
        remedy = "A flow starts with 'plait: 1' and has 'nodes:'. `plait new` writes one."
        raise Refused(document.problem((), "This is not a flow.", remedy))
    if isinstance(data.get("plait"), int) and data["plait"] > FORMAT:
        cause = f"This flow has format {data['plait']}, and this Plait reads format {FORMAT}."
        raise Refused(document.problem(("plait",), cause, "Upgrade Plait."))
    if "plait" not in data:
        document.report((), "'plait' is missing.", f"Start the file with 'plait: {FORMAT}'.")
    if isinstance(data.get("nodes"), dict) and len(data["nodes"]) > MAX_NODES:
        cause = f"The flow has over {MAX_NODES:,} nodes."
        raise Refused(document.problem(("nodes",), cause, "Use a map for repeated work."))
    if isinstance(data.get("nodes"), list):
        remedy = "Write each node under its id, with no dash: 'ask: {type: input}'."
        raise Refused(document.problem(("nodes",), "'nodes' is a list.", remedy))
    file = conform(document, (), {"plait": FORMAT, **data}, FlowFile)
    if file is None:
        raise Refused(*document.problems)
    if sum(map(count_arrows, file.wires)) > MAX_WIRES:
        cause = f"The flow has over {MAX_WIRES:,} wires."
        raise Refused(document.problem(("wires",), cause, "Use a map for repeated work."))
    return file


def _read_node(document: Document, node_id: str, settings: Any) -> Node:
    at = ("nodes", node_id)
    if not NAME.fullmatch(node_id):
        remedy = "Use up to 100 letters, digits, _ and -. A label with spaces goes in 'name'."
        document.report(at, f"'{shorten(node_id)}' cannot be a node's id.", remedy)
    kind = settings.get("type") if isinstance(settings, dict) else None
    if not isinstance(kind, str):
        remedy = f"Write it like '{shorten(node_id)}: {{type: agent}}'."
        document.report(at, "The node has no 'type'.", remedy, node_id)
        return Unreadable()
    try:
        node_type = find_type(kind.strip().lower())
    except PlaitError as error:
        document.report((*at, "type"), str(error), "Repair or reinstall its package.", node_id)
        return Unreadable()
    if node_type is None:
        cause = f"There is no node type '{shorten(kind)}'."
        remedy = suggest(kind, type_names()).replace(", …", "; `plait nodes` lists them all.")
        document.report((*at, "type"), cause, remedy, node_id)
        return Unreadable()
    given = {key: value for key, value in settings.items() if key != "type"}
    return conform(document, at, given, node_type, node_id) or Unreadable()


def _read_badge(check: Check, index: int, name: str, functions: Mapping[str, Node]) -> None:
    graph = check.graph
    if name in functions:
        graph.badges[name] = functions[name]
        return
    try:
        tool_type = find_type(name.lower())
    except PlaitError as error:
        check.error(str(error), "Repair or reinstall its package.", "tools", index)
        return
    if tool_type is None or tool_type.role != "tool":
        remedy = suggest(name, [*graph.nodes, *functions, *type_names()])
        if not remedy.startswith("Did") or tool_type:
            remedy = (
                "List a node's id or a tool type from `plait nodes`, "
                "or supply a Python function with tools=[…] or --tools MODULE:NAME."
            )
        check.error(f"Nothing provides the tool '{shorten(name)}'.", remedy, "tools", index)
        return
    try:
        graph.badges[name] = tool_type()
    except TypeError:
        remedy = f"Add a node of type {tool_type.kind} with its settings, and list its id."
        check.error(f"The tool '{name}' needs settings.", remedy, "tools", index)


def _read_chain(graph: Graph, index: int, text: str) -> None:
    at = ("wires", index)
    chain = parse_chain(text)
    if chain is None:
        remedy = "Write 'a -> b' or 'a.port -> b.port', one chain to a line."
        graph.document.report(at, f"'{shorten(text)}' is not a wire.", remedy)
        return
    for name in dict.fromkeys(end.node for end in chain if end.node not in graph.nodes):
        cause = f"The wire names '{name}', which is not a node."
        graph.document.report(at, cause, suggest(name, graph.nodes))
    for place, (source, target) in enumerate(pairwise(chain)):
        if source.node in graph.nodes and target.node in graph.nodes:
            # In mid-chain a port is the way in if the node has such an input, else the way out.
            if place > 0 and _is_input(graph, source):
                source = End(source.node, None)
            if place < len(chain) - 2 and not _is_input(graph, target):
                target = End(target.node, None)
            source_port = source.port or graph.nodes[source.node].default_port() or ""
            inputs = graph.nodes[target.node].inputs
            target_port = target.port or (inputs[0].name if inputs else "")
            graph.wires.append(Wire(source.node, source_port, target.node, target_port, index))


def _is_input(graph: Graph, end: End) -> bool:
    return any(port.name == end.port for port in graph.nodes[end.node].inputs)
