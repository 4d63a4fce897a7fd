"""Ids that read like the names of their nodes."""

import re
from collections.abc import Sequence

from plait.flow.catalogue import type_names
from plait.flow.edits.draft import Draft, fresh_id, slug
from plait.flow.edits.operations import Operation, SetSetting, UnsetSetting
from plait.flow.edits.presets import PRESETS


def named_in(batch: Sequence[Operation]) -> list[str]:
    """The nodes whose name it changes."""
    changes = (each for each in batch if isinstance(each, SetSetting | UnsetSetting))
    return [each.node for each in changes if each.node and each.setting == "name"]


def has_stock_id(draft: Draft, node_id: str) -> bool:
    """Such as `agent_2`, which says only what the palette calls the node."""
    node = draft.graph.nodes[node_id]
    titles = [node.title, *(each.title for each in PRESETS if each.type == node.kind)]
    return re.sub(r"_\d+$", "", node_id) in map(slug, titles)


def id_for_name(draft: Draft, node_id: str) -> str:
    node = draft.graph.nodes[node_id]
    if not (wanted := slug(node.name or "")) and has_stock_id(draft, node_id):
        return node_id
    # As an id, a type's name would capture its badges, and `input` a template's {{input}}.
    taken = draft.mentioned().union(type_names()) - {node_id}
    return wanted if wanted and wanted not in taken else fresh_id(wanted or node.title, taken)
