"""Runs a graph. It knows no particular node type; these names are what node types build on."""

from plait.engine.context import Context
from plait.engine.data import Inputs, Output, Piece
from plait.engine.options import Options
from plait.engine.outcome import NodeFailed
from plait.engine.tool import BadArguments, Call, Preview, Tool, ToolOutput
from plait.store.grants import Subject

__all__ = [
    "BadArguments",
    "Call",
    "Context",
    "Inputs",
    "NodeFailed",
    "Options",
    "Output",
    "Piece",
    "Preview",
    "Subject",
    "Tool",
    "ToolOutput",
]
