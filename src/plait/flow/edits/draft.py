"""A flow's data while it is being changed."""

import re
from functools import cached_property
from itertools import count
from typing import Any

import msgspec

from plait.flow.catalogue import find_type, type_names
from plait.flow.graph import Graph, Unreadable
from plait.flow.node import Node
from plait.flow.read import read_graph
from plait.flow.wires import NAME
from plait.support.errors import Problem, Refused, shorten, suggest
from plait.support.yaml import Document
from plait.support.yaml.edit import copy_of

MEMBERS, TOOLS = "nodes", "tools"
"""The settings that hold other nodes' ids."""


def refusal(message: str, remedy: str = "", node: str | None = None) -> Refused:
    return Refused(Problem(message, remedy, node))


def blank_node(kind: str) -> Node:
    """A node of this type with its defaults."""
    if (node_type := find_type(kind)) is None:
        raise refusal(f"There is no node type '{shorten(kind)}'.", suggest(kind, type_names()))
    return node_type(**required_settings(node_type))


def required_settings(node_type: type[Node]) -> dict[str, Any]:
    """Empty, so that the node can be read, and its own check says what to fill in."""
    return {field.name: "" for field in msgspec.structs.fields(node_type) if field.required}


def has_setting(node: Node, setting: str) -> bool:
    return setting in node.__struct_encode_fields__


def written_settings(graph: Graph, node_id: str) -> dict[str, Any]:
    """What the file says of a node, valid or not, in the shape meant: `007` as text stays so."""
    raw, node = graph.document.data["nodes"][node_id], graph.nodes[node_id]
    if not isinstance(raw, dict):
        return {}
    meant = {} if isinstance(node, Unreadable) else msgspec.to_builtins(node)
    return {k: v if type(meant.get(k, v)) is type(v) else meant[k] for k, v in raw.items()}


def names_in(holder: Any, key: str) -> list[str]:
    """A setting that lists names. A file may give a single one bare."""
    return list(map(str, _items_in(holder, key)))


def _items_in(holder: Any, key: str) -> list[Any]:
    value = holder.get(key) if isinstance(holder, dict) else None
    return value if isinstance(value, list) else [value] if value else []


class Draft:
    def __init__(self, document: Document) -> None:
        self.spellings = document.spellings
        self.data: dict[str, Any] = copy_of(document.data)
        self.created: list[str] = []
        self.nodes = self.section("nodes")

    @cached_property
    def graph(self) -> Graph:
        """Read again on first use after `changed`."""
        data = self.data | {"wires": names_in(self.data, "wires")}
        return read_graph(Document(data, spellings=self.spellings), None, {})

    def changed(self) -> None:
        vars(self).pop("graph", None)

    def section(self, key: str) -> dict[str, Any]:
        if self.data.get(key) is None:
            self.data[key] = {}
        if not isinstance(section := self.data[key], dict):
            raise refusal(f"'{key}' is not a mapping.", "Correct it in the file's text.")
        return section

    def settings(self, node_id: str) -> dict[str, Any]:
        self.require(node_id)
        if not isinstance(settings := self.nodes[node_id], dict):
            raise refusal("The node has no 'type'.", "Correct it in the file's text.", node_id)
        return settings

    def require(self, node_id: str) -> None:
        if node_id not in self.nodes:
            raise refusal(f"There is no node '{shorten(node_id)}'.", "It may have been deleted.")

    def add(self, label: str, settings: dict[str, Any]) -> str:
        # A tool type's name stays free, so that it can still be given as a badge.
        is_tool = blank_node(settings["type"]).role == "tool"
        node_id = fresh_id(label, self.mentioned() | ({settings["type"]} if is_tool else set()))
        self.nodes[node_id] = settings
        self.created.append(node_id)
        self.changed()
        return node_id

    def set_names(self, holder: dict[str, Any], key: str, names: list[str]) -> None:
        if names != names_in(holder, key):
            as_written = {str(item): item for item in _items_in(holder, key)}
            holder[key] = [as_written.get(name, name) for name in names]
            self.changed()

    def mentioned(self) -> set[str]:
        """The ids in use, and names such as a badge's that a new node of that id would capture."""
        names = {*self.nodes, *NAME.findall(_ends_of_wires(self.data))}
        for settings in self.nodes.values():
            names.update(names_in(settings, MEMBERS), names_in(settings, TOOLS))
        return names


def slug(label: str) -> str:
    return re.sub(r"\W+", "_", label.lower())[:40].strip("_")


def fresh_id(label: str, taken: set[str]) -> str:
    """A free id that resembles `label`."""
    stem = re.sub(r"_\d+$", "", slug(label))
    stem = stem if NAME.fullmatch(stem) else "node"
    candidates = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
    return next(candidate for candidate in candidates if candidate not in taken)


def _ends_of_wires(data: dict[str, Any]) -> str:
    return re.sub(r"\.[\w-]+|->", " ", " ".join(names_in(data, "wires")))
