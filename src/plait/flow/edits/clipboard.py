"""Copies nodes as YAML, and pastes them."""

from typing import Any

from msgspec.structs import astuple, replace

from plait.flow.edits.draft import Draft, fresh_id, names_in, refusal, written_settings
from plait.flow.edits.fit import reachable
from plait.flow.edits.holding import can_be_member, move
from plait.flow.edits.layout import place, read_layout
from plait.flow.edits.operations import Box
from plait.flow.edits.references import delete_nodes, rename_all
from plait.flow.edits.wiring import add_wires, spell
from plait.flow.file import FORMAT
from plait.flow.graph import Graph
from plait.support.errors import Refused
from plait.support.yaml import parse
from plait.support.yaml.edit import rewrite

_OFFSET = 40


def copy(graph: Graph, node_ids: list[str]) -> str:
    def members(node_id: str) -> set[str]:
        return {name for name in graph.nodes[node_id].members() if name in graph.nodes}

    chosen = reachable(filter(graph.nodes.__contains__, node_ids), members)
    boxes = read_layout(graph.document.data)
    parts: dict[str, Any] = {
        "nodes": {id: written_settings(graph, id) for id in graph.nodes if id in chosen},
        "wires": [
            spell(graph, wire) for wire in graph.wires if {wire.source, wire.target} <= chosen
        ],
        "layout": {id: _numbers(box) for id, box in boxes.items() if id in chosen},
    }
    return rewrite("", {key: part for key, part in parts.items() if part})


def paste(draft: Draft, text: str, at: Box | None, container: str | None) -> dict[str, str]:
    """Returns each pasted node's id in the flow, by its id in the text."""
    clip = _read_clip(text)
    if draft.graph.start and clip.graph.start:  # A flow has one input.
        delete_nodes(clip, [clip.graph.start])
    in_use = draft.mentioned()
    taken, ids = in_use | clip.mentioned(), {}
    for node_id in clip.nodes:
        ids[node_id] = fresh_id(node_id, taken) if node_id in in_use else node_id
        taken.add(ids[node_id])
    rename_all(clip, ids)
    graph = clip.graph
    draft.nodes |= clip.nodes
    draft.created += clip.nodes
    draft.changed()
    add_wires(draft, names_in(clip.data, "wires"))
    outermost = [node_id for node_id in clip.nodes if node_id not in graph.owners]
    place(draft, _shifted(read_layout(clip.data), outermost, at))
    if container is not None:
        fitting = [id for id in outermost if can_be_member(graph, id) and id not in graph.called]
        move(draft, fitting, container, None)
    return ids


def duplicate(draft: Draft, node_ids: list[str]) -> None:
    graph = draft.graph
    ids = paste(draft, copy(graph, node_ids), None, None)
    for original, twin in ids.items():
        if (owner := graph.owners.get(original)) and owner not in ids:
            move(draft, [twin], owner, draft.graph.nodes[owner].members().index(original) + 1)


def _read_clip(text: str) -> Draft:
    nothing = refusal("There are no nodes to paste.", "Copy some nodes, or a flow's YAML.")
    try:
        document = parse(text.removeprefix("\ufeff"))
    except Refused:
        raise nothing from None
    data = document.data
    if document.problems or not isinstance(data, dict) or not data:
        raise nothing
    if all(isinstance(value, dict) and "type" in value for value in data.values()):
        document.spellings = {("nodes", *at): word for at, word in document.spellings.items()}
        data = {"nodes": data}
    if not isinstance(data.get("nodes"), dict):
        raise nothing
    document.data = data | {"plait": FORMAT}
    clip = Draft(document)
    clip.nodes |= {node_id: written_settings(clip.graph, node_id) for node_id in clip.nodes}
    return clip


def _shifted(boxes: dict[str, Box], outermost: list[str], at: Box | None) -> dict[str, Box]:
    """Members lie inside their container, and so move with it."""
    if at and not any(id in boxes for id in outermost):
        boxes = boxes | {id: Box(n * _OFFSET, n * _OFFSET) for n, id in enumerate(outermost)}
    outer = {id: boxes[id] for id in outermost if id in boxes}
    dx = at.x - min(box.x for box in outer.values()) if at and outer else _OFFSET
    dy = at.y - min(box.y for box in outer.values()) if at and outer else _OFFSET
    return boxes | {id: replace(box, x=box.x + dx, y=box.y + dy) for id, box in outer.items()}


def _numbers(box: Box) -> list[int]:
    return [round(number) for number in astuple(box) if number is not None]
