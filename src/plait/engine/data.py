"""What travels along wires."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Literal

import msgspec
from msgspec import Struct

from plait.flow.graph import Graph
from plait.flow.wires import Wire
from plait.models.messages import Attachment

NOTHING: Any = object()


class Output(Struct):
    text: str
    ports: dict[str, Any] | None = None
    """Values for ports other than `text`. Wires from a port that is left out are skipped."""
    stops_loop: bool = False
    attachments: tuple[Attachment, ...] = ()
    draft: "Output | None" = None
    """In a loop, the work that `text` is a critique of, if this node wrote both."""
    starved: bool = False
    """A ceiling left it with nothing to say, so there is nothing to go on with."""
    dead_end: Callable[[], Exception] | None = None
    """Gives the failure of the flow if, after this, none of its end nodes runs."""

    def at(self, port: str) -> Any:
        if self.starved:
            return NOTHING
        if port == "text":
            return self.text
        return self.ports.get(port, NOTHING) if self.ports else NOTHING

    @property
    def item(self) -> Any:
        """The output as an element of a list: parsed if it has a schema, else text."""
        return self.ports.get("data", self.text) if self.ports else self.text


class Piece(Struct):
    """What one wire, or a container, delivers."""

    value: Any
    label: str = ""
    source: str = ""
    source_port: str = "text"
    port: str = "text"
    background: bool = False
    """Context for a model, such as a loop's task, and not the thing to work on."""
    in_loop_as: Literal["task", "revision"] | None = None
    """A loop's task, or the last draft and its feedback."""
    by_default: bool = False
    """The run's message, given because no text is wired in."""
    attachments: tuple[Attachment, ...] = ()

    def as_background(self) -> "Piece":
        return msgspec.structs.replace(self, background=True)

    @classmethod
    def of(cls, graph: Graph, wire: Wire, value: Any) -> "Piece":
        return cls(value, graph.label(wire.source), wire.source, wire.source_port, wire.target_port)


class Inputs(Struct, dict=True):
    pieces: Sequence[Piece]

    @property
    def text(self) -> str:
        """The text to work on."""
        return join([p for p in self.pieces if p.port == "text" and not p.background])

    @property
    def briefing(self) -> str:
        """`text` with its background, as a model should see it."""
        return join([piece for piece in self.pieces if piece.port == "text"])

    @property
    def task(self) -> list[Piece]:
        """The task of the loop around, which every node inside it is shown as background."""
        return [each.as_background() for each in self.pieces if each.in_loop_as == "task"]

    @property
    def attachments(self) -> tuple[Attachment, ...]:
        return tuple(dict.fromkeys(each for piece in self.pieces for each in piece.attachments))

    @cached_property
    def by_source(self) -> dict[str, list[Piece]]:
        found: dict[str, list[Piece]] = {}
        for piece in self.pieces:
            found.setdefault(piece.source, []).append(piece)
        return found

    def at(self, port: str) -> list[Any]:
        return [piece.value for piece in self.pieces if piece.port == port]


def join(pieces: Sequence[Piece]) -> str:
    if len(pieces) == 1:
        return as_text(pieces[0].value)
    return "\n\n".join(f"## {piece.label}\n\n{as_text(piece.value)}" for piece in pieces)


def join_texts(outputs: Sequence[Output]) -> str:
    return "\n\n".join(output.text for output in outputs if output.text)


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()
