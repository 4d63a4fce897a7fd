"""Renames and deletes nodes, along with all that refers to them."""

from collections.abc import Mapping
from typing import Any

from plait.flow.edits.draft import MEMBERS, TOOLS, Draft, names_in, refusal
from plait.flow.edits.wiring import cut, rename_ends
from plait.flow.slots import rename_slots
from plait.flow.wires import NAME, End
from plait.support.errors import shorten


def rename_node(draft: Draft, old: str, new: str) -> None:
    draft.require(old)
    if new == old:
        return
    if not NAME.fullmatch(new):
        remedy = "Use up to 100 letters, digits, _ and -."
        raise refusal(f"'{shorten(new)}' cannot be a node's id.", remedy, old)
    if new in draft.mentioned():
        raise refusal(f"The name '{new}' is in use.", "Choose another.", old)
    rename_all(draft, {old: new})


def rename_all(draft: Draft, ids: Mapping[str, str]) -> None:
    # `{{input}}` means the incoming text, unless a node of that id is wired in.
    fed_by_input = {wire.target for wire in draft.graph.wires_from("input")}
    others = {old: new for old, new in ids.items() if old != "input"}
    for node_id, node in draft.graph.nodes.items():
        settings = draft.nodes[node_id]
        for key in (MEMBERS, TOOLS):
            draft.set_names(settings, key, [ids.get(n, n) for n in names_in(settings, key)])
        if node.kind == "template" and isinstance(settings.get("text"), str):
            meant = ids if node_id in fed_by_input else others
            settings["text"] = rename_slots(settings["text"], meant)
    rename_ends(draft, lambda end: End(ids.get(end.node, end.node), end.port))
    for section in _sections_by_id(draft):
        renamed = {ids.get(key, key): value for key, value in section.items()}
        section.clear()
        section.update(renamed)
    draft.changed()


def delete_nodes(draft: Draft, node_ids: list[str]) -> None:
    doomed = {node_id for node_id in node_ids if node_id in draft.nodes}
    cut(draft, lambda wire: wire.source in doomed or wire.target in doomed)
    for section in _sections_by_id(draft):
        for node_id in doomed:
            section.pop(node_id, None)
    for key in (MEMBERS, TOOLS):
        for settings in draft.nodes.values():
            unlist(draft, settings, key, doomed)
    draft.changed()


def unlist(draft: Draft, settings: Any, key: str, names: set[str]) -> None:
    """Take names out of a setting, and the setting out of the file if that empties it."""
    listed = names_in(settings, key)
    if not names.isdisjoint(listed):
        draft.set_names(settings, key, [name for name in listed if name not in names])
        if not settings[key]:
            del settings[key]


def _sections_by_id(draft: Draft) -> list[dict[str, Any]]:
    return [each for each in (draft.nodes, draft.data.get("layout")) if isinstance(each, dict)]
