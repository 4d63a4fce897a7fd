"""Changes one setting of a node or of the flow, and the wires that depend on it."""

from typing import Any

from plait.flow.edits.draft import Draft, refusal
from plait.flow.edits.wiring import cut, rename_ends
from plait.flow.wires import NAME, End
from plait.support.errors import shorten, suggest

FLOW_SETTINGS = ("name", "description", "concurrency")


def set_setting(draft: Draft, node_id: str | None, setting: str, value: Any) -> None:
    settings = _settings(draft, node_id, setting)
    if setting not in settings:
        _make_room(settings, setting, _usual_order(draft, node_id))
    old = settings[setting]
    if node_id is not None and isinstance(old, dict) and isinstance(value, dict):
        value = _in_order_of(old, value)
        _follow_ports(draft, node_id, list(old), list(value))
    settings[setting] = value
    draft.changed()


def unset_setting(draft: Draft, node_id: str | None, setting: str) -> None:
    _settings(draft, node_id, setting).pop(setting, None)
    draft.changed()


def _settings(draft: Draft, node_id: str | None, setting: str) -> dict[str, Any]:
    if node_id is not None:
        return draft.settings(node_id)
    if setting not in FLOW_SETTINGS:
        raise refusal(
            f"A flow has no setting '{shorten(setting)}'.", suggest(setting, FLOW_SETTINGS)
        )
    return draft.data


def _usual_order(draft: Draft, node_id: str | None) -> list[str]:
    if node_id is None:
        return ["plait", *FLOW_SETTINGS]
    return ["type", "name", "description", *draft.graph.nodes[node_id].__struct_encode_fields__]


def _make_room(settings: dict[str, Any], setting: str, order: list[str]) -> None:
    """Below the last of the settings that usually come before it."""
    keys = list(settings)
    earlier = order[: order.index(setting)] if setting in order else keys
    place = max((keys.index(key) + 1 for key in earlier if key in settings), default=0)
    below = {key: settings.pop(key) for key in keys[place:]}
    settings |= {setting: None, **below}


def _in_order_of(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    """A browser puts keys such as `404` first, which would change the route that fits first."""
    if not any(key.isdecimal() for key in new):
        return new
    added = [key for key in new if key not in old]
    keys = [key if key in new or not added else added.pop(0) for key in old]
    return {key: new[key] for key in (*keys, *added) if key in new}


def _follow_ports(draft: Draft, node_id: str, old: list[str], new: list[str]) -> None:
    """A setting's keys may be ports, as a router's are. Wires follow one, or go with it."""
    node = draft.graph.nodes[node_id]
    fixed = {port.name for port in node.outputs} | {port.name for port in node.inputs}
    ports = {port.name for port in node.out_ports()} - fixed
    gone = [key for key in old if key in ports and key not in new]
    added = [key for key in new if key not in old]
    if gone and not added:
        cut(draft, lambda wire: wire.source == node_id and wire.source_port in gone)
    elif len(gone) == len(added) == 1 and (node_id, gone[0]) in draft.graph.wired_ports:
        [was], [now] = gone, added
        if not NAME.fullmatch(now):
            cause = f"'{shorten(now)}' cannot be a port's name."
            raise refusal(cause, "Use letters, digits, _ and -.", node_id)
        if now in fixed:
            raise refusal(f"The node already has a port '{now}'.", "Choose another name.", node_id)
        rename_ends(draft, lambda end: End(node_id, now) if end == (node_id, was) else end)
