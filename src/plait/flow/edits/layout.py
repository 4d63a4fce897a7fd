"""A flow's `layout`: `id: [x, y]`, or `id: [x, y, width, height]`."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import msgspec

from plait.flow.edits.draft import Draft
from plait.flow.edits.operations import Box, Coordinate


def read_layout(data: dict[str, Any]) -> dict[str, Box]:
    """Entries that make no sense are passed over, as they never affect a run."""
    boxes = {}
    if isinstance(layout := data.get("layout"), dict):
        for node_id, numbers in layout.items():
            with suppress(msgspec.ValidationError, TypeError):
                boxes[node_id] = Box(*msgspec.convert(numbers, list[Coordinate]))
    return boxes


def place(draft: Draft, boxes: dict[str, Box]) -> None:
    """A node that has gone meanwhile needs no place."""
    before = read_layout(draft.data)
    for node_id, box in boxes.items():
        if node_id in draft.nodes:
            sized = box if box.width and box.height else before.get(node_id, box)
            size = (sized.width, sized.height) if sized.width and sized.height else ()
            draft.section("layout")[node_id] = [round(n) for n in (box.x, box.y, *size)]


def unplace(draft: Draft, node_ids: Iterable[str]) -> None:
    """A member's place follows from its container."""
    for node_id in read_layout(draft.data).keys() & node_ids:
        del draft.data["layout"][node_id]
