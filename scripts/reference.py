"""Prints docs/nodes.md, the reference page of the node types, from the catalogue."""

from collections.abc import Iterator
from itertools import groupby

from plait.flow.describe import NodeType, node_types, setting_rows, summary_with_effects

_COMMON = ("name", "description")
_HEAD = """\
# Node types

<!-- Made by `make docs`. To change it, edit the node's declaration. -->

Every node also takes `name`, its label, and `description`, which a model sees when the node is its
tool. A wire that names no port uses the first one. `plait nodes TYPE` prints the same facts.
"""


def page() -> Iterator[str]:
    yield _HEAD
    for group, types in groupby(node_types(), lambda each: each.group):
        yield f"## {group}\n"
        for node in types:
            yield from _section(node)


def _section(node: NodeType) -> Iterator[str]:
    yield f"### `{node.type}`\n\n{summary_with_effects(node)}\n"
    rows = [
        (f"`{name}`", values, meaning)
        for name, values, meaning in setting_rows(node.settings)
        if name not in _COMMON
    ]
    if rows:
        yield "| Setting | Values | Meaning |\n|---|---|---|"
        yield from (f"| {' | '.join(cell.replace('|', '&#124;') for cell in r)} |" for r in rows)
        yield ""
    sides = {"In": node.inputs, "Out": node.outputs}
    listed = {side: ", ".join(f"`{port.name}`" for port in ports) for side, ports in sides.items()}
    yield " ".join(f"{side}: {names}." for side, names in listed.items() if names) + "\n"


if __name__ == "__main__":
    print("\n".join(page()), end="")
