"""A flow as the canvas draws it."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from plait.agents.node import Agent
from plait.api.launch import examine
from plait.flow.bundle import Bundle
from plait.flow.edits.draft import MEMBERS, TOOLS, has_setting, written_settings
from plait.flow.edits.layout import read_layout
from plait.flow.edits.operations import Box
from plait.flow.edits.wiring import in_full
from plait.flow.graph import Graph, Unreadable
from plait.flow.node import Effect, Role
from plait.flow.wire_rules import wire_fault
from plait.models import default_model_name, open_model
from plait.support.errors import Problem, Refused


class ModelChoice(Struct):
    name: str
    is_default: bool
    """The agent names no model, so it follows the user's default."""
    accepts_temperature: bool


class NodeView(Struct):
    id: str
    type: str
    known: bool
    """False if its type is not installed, or it is too broken to read. It survives every edit."""
    label: str
    role: Role
    settings: dict[str, Any]
    """Only what the file says, valid or not, without `type`. Defaults are in the catalogue."""
    inputs: list[str]
    outputs: list[str]
    """The names of its ports, with any that a wire names though the node lacks it."""
    default_port: str | None
    """The output that a wire leaves by unless it names another. A router has none."""
    container: str | None
    members: list[str] | None
    """In order. Null unless it is a container. They always form a tree, even in a faulty file."""
    takes_tools: bool
    badges: list[str]
    """The entries of `tools` that are not nodes."""
    tool_edges: list[str]
    """The nodes that it may call."""
    model: ModelChoice | None
    box: Box | None


class WireView(Struct):
    id: str
    source: str
    source_port: str
    target: str
    target_port: str
    faulty: bool


class Undoing(Struct):
    """The tabs that have a change of their own to undo, and to redo."""

    can_undo: list[str] = []
    can_redo: list[str] = []


class FlowView(Struct, kw_only=True):
    flow: str
    """Its path inside the folder, which is how every request names it."""
    version: str
    """Stands for the text."""
    revision: int = 0
    """Rises with each new view. Responses and `live` can cross, so ignore one that is not newer."""
    author: str | None = None
    """The tab whose change it answers."""
    renamed: dict[str, str] = {}
    """The new ids that this change gave, by the old ones."""
    text: str
    readable: bool = False
    """False if the file does not parse: `errors` says why, and only `saveText` can change it."""
    name: str
    settings: dict[str, Any] = {}
    """The flow's own `name`, `description` and `concurrency`, where the file has them."""
    nodes: list[NodeView] = []
    wires: list[WireView] = []
    errors: list[Problem] = []
    """What would refuse a run, but for a missing message. `file` is set only for another file."""
    warnings: list[Problem] = []
    effects: list[Effect] = []
    undoing: Undoing = field(default_factory=Undoing)


def draw(view: FlowView, bundle: Bundle, project: Path) -> None:
    """Fill in all that follows from the graph."""
    graph, report = bundle.graph, examine(bundle, {"project": project})
    data = graph.document.data
    view.readable, view.name = True, graph.name
    view.settings = {k: data[k] for k in ("name", "description", "concurrency") if k in data}
    view.errors, view.warnings, view.effects = report.errors, report.warnings, report.effects
    boxes, models = read_layout(data), _Models()
    nodes = {id: _node_view(graph, id, boxes.get(id), models) for id in graph.nodes}
    _nest(graph, nodes)
    view.nodes, view.wires = list(nodes.values()), _wire_views(graph, nodes)


class _Models(dict[str | None, ModelChoice]):
    def __missing__(self, name: str | None) -> ModelChoice:
        choice = self[name] = ModelChoice(name or "", name is None, True)
        with suppress(Refused):  # The flow's errors say what is wrong with it.
            choice.name = name or default_model_name()
            choice.accepts_temperature = getattr(open_model(name), "accepts_temperature", True)
        return choice


def _node_view(graph: Graph, node_id: str, box: Box | None, models: _Models) -> NodeView:
    node, settings = graph.nodes[node_id], written_settings(graph, node_id)
    known, written_type = not isinstance(node, Unreadable), settings.pop("type", None)
    callees = dict.fromkeys(node.callees())
    return NodeView(
        id=node_id,
        type=node.kind if known else str(written_type or ""),
        known=known,
        label=str(settings.get("name") or node_id),
        role=node.role,
        settings=settings,
        inputs=[port.name for port in node.inputs],
        outputs=[port.name for port in node.out_ports()],
        default_port=node.default_port(),
        container=None,
        members=[] if has_setting(node, MEMBERS) else None,
        takes_tools=has_setting(node, TOOLS),
        badges=[name for name in callees if name not in graph.nodes],
        tool_edges=[name for name in callees if name in graph.nodes],
        model=models[node.model or None] if isinstance(node, Agent) else None,
        box=box,
    )


def _nest(graph: Graph, nodes: dict[str, NodeView]) -> None:
    for owner in nodes.values():
        if owner.members is None:
            continue
        around, outer = {owner.id}, owner
        while outer.container:
            outer = nodes[outer.container]
            around.add(outer.id)
        for member in graph.nodes[owner.id].members():
            if member in nodes and member not in around and not nodes[member].container:
                nodes[member].container = owner.id
                owner.members.append(member)


def _wire_views(graph: Graph, nodes: dict[str, NodeView]) -> list[WireView]:
    views = {}
    for wire in graph.wires:
        if wire.source_port not in (outputs := nodes[wire.source].outputs):
            outputs.append(wire.source_port)
        if wire.target_port not in (inputs := nodes[wire.target].inputs):
            inputs.append(wire.target_port)
        ends = (wire.source, wire.source_port, wire.target, wire.target_port)
        wire_id = in_full(wire)
        views[wire_id] = WireView(wire_id, *ends, bool(wire_fault(graph, wire)))
    return list(views.values())
