"""The top level of a flow file."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from plait.flow.node import Count, setting

FORMAT = 1
MAX_NODES = 20_000
MAX_WIRES = 200_000
MAX_NESTING = 32


class FlowFile(Struct, kw_only=True, forbid_unknown_fields=True):
    """A Plait flow."""

    plait: Annotated[int, Meta(ge=1), setting("The version of the file format: 1.")]
    name: Annotated[str, setting("The flow's title.")] = ""
    description: Annotated[str, setting("What the flow is for.", editor="multiline")] = ""
    concurrency: Annotated[
        Count | None, setting("How many branches of one graph or container run at once.")
    ] = None
    nodes: Annotated[dict[str, Any], setting("Each node's id, with its type and settings.")]
    wires: Annotated[list[str], setting("Each is `a -> b`, `a.port -> b.port` or a chain.")] = []
    layout: Annotated[Any, setting("Where the canvas draws each node.")] = None
