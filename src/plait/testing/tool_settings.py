"""How a flow's tools are set. No tool runs in a test, so no call would show a change."""

from typing import Any

import msgspec
from msgspec import NODEFAULT

from plait.engine.places import Places
from plait.flow.graph import Graph
from plait.flow.node import Node
from plait.models.messages import Json
from plait.testing.diffs import diff


def tool_settings(graph: Graph) -> dict[str, Json]:
    """By node, for those that the flow can reach. A badge has none, nor has a node just like it."""
    unnamed, found = set(graph.reach(graph.steps)), {}
    for name, (inner, _, node_id) in Places(graph).items():
        node = inner.nodes.get(node_id)
        if node and node.role == "tool" and not node.subflow() and (inner, node_id) in unnamed:
            unnamed.remove((inner, node_id))
            found[name] = {"type": node.kind, **_chosen(node)}
            if found[name] == {"type": node_id}:
                del found[name]
    return found


def changed_settings(recorded: dict[str, Json] | None, graph: Graph) -> list[str]:
    if recorded is None or recorded == (now := tool_settings(graph)):
        return []
    lines = diff({"tool_settings": recorded}, {"tool_settings": now})
    return [f"Tools are set otherwise, so they may answer otherwise (- recorded, + now):\n{lines}"]


def _chosen(node: Node) -> Any:
    """The settings that differ from their defaults, as a file would hold them."""
    chosen = {}
    for field in msgspec.structs.fields(node):
        default = field.default if field.default_factory is NODEFAULT else field.default_factory()
        value = getattr(node, field.name)
        if value != default and field.name not in Node.__struct_fields__:
            chosen[field.encode_name] = value
    return msgspec.json.decode(msgspec.json.encode(chosen, order="deterministic"))
