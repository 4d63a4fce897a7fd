"""What an editor may ask for. A batch of operations is applied whole or not at all."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

Coordinate = Annotated[float, Meta(ge=-1e9, le=1e9)]


class Box(Struct, omit_defaults=True):
    """A node's place on the canvas. The file keeps whole numbers."""

    x: Coordinate
    y: Coordinate
    width: Coordinate | None = None
    height: Coordinate | None = None


class Handle(Struct, omit_defaults=True):
    """Where a drag began: an output port, an input port, or an agent's tools."""

    node: str
    side: Literal["out", "in", "tools"]
    port: str = ""


class _Operation(Struct, omit_defaults=True, forbid_unknown_fields=True, tag_field="op"):
    pass


class AddNode(_Operation, tag="add"):
    """The node gets a fresh id, made from its name or its type's title."""

    type: str
    preset: str | None = None
    settings: dict[str, Any] = {}
    at: Box | None = None
    container: str | None = None
    index: int | None = None
    """Its place among the container's members. Last, if left out."""
    join: Handle | None = None
    """A loose end to join it to, by the first of its ports that fits."""


class SetSetting(_Operation, tag="set"):
    node: str | None
    """Null for the flow's own `name`, `description` or `concurrency`."""
    setting: str
    value: Any


class UnsetSetting(_Operation, tag="unset"):
    node: str | None
    setting: str


class RenameNode(_Operation, tag="rename"):
    """Changes the id wherever it is used. A label is the setting `name`."""

    node: str
    id: str


class DeleteNodes(_Operation, tag="delete"):
    """With their wires, tool edges and layout. Members that are not listed are set free."""

    nodes: list[str]


class Connect(_Operation, tag="connect"):
    """Refused, with the reason, if the wire would be an error."""

    source: str
    source_port: str
    target: str
    target_port: str


class Disconnect(_Operation, tag="disconnect"):
    """A chain is split around each wire."""

    wires: list[str]
    """Each in full, as `a.text -> b.text`."""


class MoveNodes(_Operation, tag="move"):
    """Into, out of or within a container. Wires that would cross its wall are removed."""

    nodes: list[str]
    container: str | None
    index: int | None = None
    """The first one's place among the members after the move. Last, if left out."""


class GiveTool(_Operation, tag="give_tool"):
    agent: str
    tool: str
    """A tool type, which makes a badge, or a node's id, which makes a tool edge."""


class TakeTool(_Operation, tag="take_tool"):
    agent: str
    tool: str


class PlaceNodes(_Operation, tag="place"):
    """Touches only `layout`. A box without a size keeps the size that it had."""

    boxes: dict[str, Box]


class Paste(_Operation, tag="paste"):
    """Copied YAML, or a whole flow. Ids that are taken are replaced by fresh ones."""

    text: str
    at: Box | None = None
    """Where the top left corner goes. If left out, a little off the copied place."""
    container: str | None = None


class Duplicate(_Operation, tag="duplicate"):
    """With their members and the wires among them. A member's copy follows it in its container."""

    nodes: list[str]


Operation = (
    AddNode
    | SetSetting
    | UnsetSetting
    | RenameNode
    | DeleteNodes
    | Connect
    | Disconnect
    | MoveNodes
    | GiveTool
    | TakeTool
    | PlaceNodes
    | Paste
    | Duplicate
)
