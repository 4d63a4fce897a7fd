"""Carries out a batch of operations, and says when one would undo someone else's change."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from typing import Any, assert_never

from plait.flow.edits import operations as op
from plait.flow.edits.clipboard import duplicate, paste
from plait.flow.edits.draft import TOOLS, Draft, blank_node, refusal, required_settings
from plait.flow.edits.fit import Drag
from plait.flow.edits.holding import give_tool, move
from plait.flow.edits.layout import place
from plait.flow.edits.presets import PRESETS
from plait.flow.edits.references import delete_nodes, rename_node, unlist
from plait.flow.edits.settings import set_setting, unset_setting
from plait.flow.edits.wiring import connect, cut, in_full
from plait.support.errors import Problem, Refused, shorten, suggest
from plait.support.yaml import parse

_UNKNOWN = object()


def apply(draft: Draft, batch: Sequence[op.Operation]) -> None:
    """Raises `Refused`, after which the draft is of no use."""
    for operation in batch:
        _apply(draft, operation)


def clash(batch: Sequence[op.Operation], seen: str | None, data: Any) -> Problem | None:
    """Why a batch that was made on the text `seen` must not be applied to `data`, if so."""
    before: Any = _UNKNOWN
    with suppress(Refused):
        before = _UNKNOWN if seen is None else parse(seen).data
    for at in (at for operation in batch for at in _overwritten(operation)):
        now = _look_up(data, at)
        if before is _UNKNOWN or (
            _look_up(before, at) != now and (now is not None or len(at) != 2)
        ):
            cause = f"'{shorten(at[-1])}' was changed elsewhere in the meantime."
            remedy = "Look at it as it is now, and try again."
            return Problem(cause, remedy, at[1] if len(at) > 1 else None)
    return None


def _overwritten(operation: op.Operation) -> Iterator[tuple[str, ...]]:
    if isinstance(operation, op.SetSetting | op.UnsetSetting):
        owner = () if operation.node is None else ("nodes", operation.node)
        yield *owner, operation.setting
    elif isinstance(operation, op.DeleteNodes):
        yield from (("nodes", node_id) for node_id in operation.nodes)


def _look_up(data: Any, at: tuple[str, ...]) -> Any:
    for key in at:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def _apply(draft: Draft, operation: op.Operation) -> None:
    match operation:
        case op.AddNode():
            _add(draft, operation)
        case op.SetSetting(node_id, setting, value):
            set_setting(draft, node_id, setting, value)
        case op.UnsetSetting(node_id, setting):
            unset_setting(draft, node_id, setting)
        case op.RenameNode(old, new):
            rename_node(draft, old, new)
        case op.DeleteNodes(node_ids):
            delete_nodes(draft, node_ids)
        case op.Connect(source, source_port, target, target_port):
            connect(draft, op.Handle(source, "out", source_port), target, target_port)
        case op.Disconnect(wires):
            doomed = set(wires)
            cut(draft, lambda wire: in_full(wire) in doomed)
        case op.MoveNodes(node_ids, container, index):
            move(draft, node_ids, container, index)
        case op.GiveTool(agent, tool):
            give_tool(draft, agent, tool)
        case op.TakeTool(agent, tool):
            unlist(draft, draft.settings(agent), TOOLS, {tool})
        case op.PlaceNodes(boxes):
            place(draft, boxes)
        case op.Paste(text, at, container):
            paste(draft, text, at, container)
        case op.Duplicate(node_ids):
            duplicate(draft, node_ids)
        case _:
            assert_never(operation)


def _add(draft: Draft, operation: op.AddNode) -> None:
    node = blank_node(operation.type)
    if node.role == "start" and (start := draft.graph.start):
        raise refusal(f"The flow already has the input '{start}'.", "A flow has one.", start)
    label, settings = node.title, {"type": node.kind, **required_settings(type(node))}
    if operation.preset is not None:
        presets = {each.preset: each for each in PRESETS if each.type == node.kind}
        if (preset := presets.get(operation.preset)) is None:
            cause = f"There is no preset '{shorten(operation.preset)}'."
            raise refusal(cause, suggest(operation.preset, presets))
        label, settings = preset.title, settings | deepcopy(preset.settings)
    settings |= operation.settings | {"type": node.kind}
    node_id = draft.add(str(settings.get("name") or label), settings)
    if operation.at:
        place(draft, {node_id: operation.at})
    if operation.container is not None:
        move(draft, [node_id], operation.container, operation.index)
    if operation.join:
        _join(draft, operation.join, node_id)


def _join(draft: Draft, handle: op.Handle, node_id: str) -> None:
    if handle.side == "tools":
        give_tool(draft, handle.node, node_id)
        return
    targets = Drag(draft.graph, handle).targets(node_id)
    best = min(targets, key=lambda target: bool(target.problem), default=None)
    connect(draft, handle, node_id, best.port if best else "")
