"""What Plait and its worker process say to each other, as one JSON object a line."""

from typing import Literal

from msgspec import Struct

from plait.models.model import ErrorKind

CONTEXT = 8192
MAX_OUTPUT = 4096


class Job(Struct):
    name: str
    key: str
    """The key to serve the model behind."""


class Progress(Struct, tag=True):
    label: str
    done: int
    total: int | None


class Ready(Struct, tag=True):
    weights: str
    url: str
    tools: Literal["native", "triggers"]


class Failed(Struct, tag=True):
    message: str
    kind: ErrorKind


Report = Progress | Ready | Failed
