"""Ports: where wires meet nodes, and what may travel along them."""

from typing import Literal

from msgspec import Struct

PortType = Literal["text", "json", "messages", "report"]
ANYTHING: tuple[PortType, ...] = ("text", "json", "messages", "report")


class InPort(Struct, frozen=True):
    name: str
    description: str
    accepts: tuple[PortType, ...] = ("text", "json")
    configures: bool = False
    """It brings a setting, not work: it takes one wire, which does not keep the node alive."""


class OutPort(Struct, frozen=True):
    name: str
    description: str
    type: PortType = "text"


TEXT_IN = InPort("text", "What to work on. Several wires are joined, each under its source's name.")
ANY_IN = InPort("text", TEXT_IN.description, ANYTHING)
TEXT_OUT = OutPort("text", "The result.")
ERROR_OUT = OutPort("error", "The cause of a failure. When it is wired, the run goes on.")
