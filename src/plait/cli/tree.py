"""Draws a stored run as a tree, with timings, tokens and cost."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from plait.cli.story import ordinal, own_id
from plait.cli.wording import (
    DENIED,
    brief,
    call_text,
    dim,
    leg_line,
    mark,
    node_line,
    retry_line,
    tool_line,
)
from plait.engine import events as e


@dataclass
class _Branch:
    label: str
    line: str
    children: list["_Branch"] = field(default_factory=list)


def draw_tree(events: list[e.Event]) -> Iterator[str]:
    root = _Branch("", "")
    branches: dict[str | None, _Branch] = {None: root}

    def place(key: str, parent: str | None, label: str) -> _Branch:
        if key not in branches:
            branches[key] = _Branch(label, f"{mark('running')} {label}  {dim('unfinished')}")
            branches.get(parent, root).children.append(branches[key])
        return branches[key]

    for event in events:
        path = event.path or ""
        above = path.rpartition("/")[0]
        match event:
            case e.NodeStart():
                parent = above if above in branches else event.parent
                place(path, parent, brief(event.label) + ordinal(event))
            case e.NodeEnd():
                branch = place(path, above, own_id(event))
                branch.line = node_line(branch.label, event)
            case e.ToolStart():
                place(event.call, path, call_text(event.tool, event.arguments))
            case e.ToolEnd():
                place(event.call, path, "").line = tool_line(event)
            case e.LegEnd():
                place(str(-event.seq), path, "").line = leg_line(event)
            case e.ApprovalAnswer(approved=False):
                place(str(-event.seq), path, "").line = DENIED
            case e.LegRetry():
                place(str(-event.seq), path, "").line = retry_line(event)
    return _lines(root, "")


def _lines(branch: _Branch, indent: str) -> Iterator[str]:
    for child in branch.children:
        last = child is branch.children[-1]
        yield f"{dim(indent + ('└─ ' if last else '├─ '))}{child.line}"
        yield from _lines(child, indent + ("   " if last else "│  "))
