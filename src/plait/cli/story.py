"""Turns a run's events into lines to keep, and tracks what is at work now."""

from dataclasses import dataclass

import click

from plait.cli.wording import brief, call_text, dim, mark, node_line, retry_line, tool_line
from plait.engine import events as e

_TAIL_CHARACTERS = 2_000


@dataclass
class Activation:
    label: str
    depth: int
    parent: "Activation | None"
    began: float
    doing: str = ""
    tail: str = ""
    """The end of the text that is arriving."""
    introduced: bool = False
    reused: bool = False
    """Its latest model call came from another run."""
    progress: e.Progress | None = None

    @property
    def indent(self) -> str:
        return "  " * self.depth


class Story:
    def __init__(self) -> None:
        self.active: dict[str | None, Activation] = {}

    def tell(self, event: e.Event) -> list[str]:
        if isinstance(event, e.NodeStart):
            parent = self.active.get(event.parent)
            depth = parent.depth + 1 if parent else 0
            self.active[event.path] = Activation(_label(event), depth, parent, event.at)
            return self._introduce(parent)
        if isinstance(event, e.NodeEnd):
            node = self.active.pop(event.path, None)
            if node is None:  # It was skipped.
                parent = self.active.get((event.path or "").rpartition("/")[0])
                indent = f"{parent.indent}  " if parent else ""
                return [indent + node_line(brief(event.node or ""), event)]
            if node.reused and event.status == "done":
                return [f"{node.indent}{mark('done')} {node.label}  {dim('reused')}"]
            own_error = event.error and not node.introduced
            cause = f"  {click.style(brief(event.error or '', 160), fg='red')}" if own_error else ""
            return [node.indent + node_line(node.label, event) + cause]
        if (node := self.active.get(event.path)) and (line := self._follow(node, event)):
            return [*self._introduce(node), f"{node.indent}  {line}"]
        return []

    def _follow(self, node: Activation, event: e.Event) -> str | None:
        match event:
            case e.Delta():
                node.tail, node.progress = (node.tail + event.text)[-_TAIL_CHARACTERS:], None
            case e.LegStart():
                node.doing, node.tail = f"leg {event.leg} · {brief(event.model)}", ""
            case e.LegEnd():
                node.reused = event.reused
            case e.LegRetry():
                node.tail = ""
                return self._whose(node) + retry_line(event)
            case e.ToolStart():
                node.doing, node.tail = call_text(event.tool, event.arguments), ""
                node.progress = None
            case e.ToolEnd():
                return self._whose(node) + tool_line(event)
            case e.LoopPass():
                node.doing = f"pass {event.number}/{event.of}"
                return dim(node.doing)
            case e.PipelineStep():
                node.doing = f"step {event.step}/{event.of}"
            case e.MemoryUpdate():
                return dim(f"memory: {event.action}", brief(event.text))
            case e.Progress():
                earlier, node.progress = node.progress, event
                if not earlier or earlier.label != event.label:
                    return dim(brief(event.label, 120))
        return None

    def _whose(self, node: Activation) -> str:
        """Lines of branches that run together interleave, so each then names its node."""
        alone = len(self.active) == node.depth + 1
        return "" if alone else f"{dim(node.label + ':')} "

    def _introduce(self, node: Activation | None) -> list[str]:
        """A node gets an opening line only once there is something to put under it."""
        if node is None or node.introduced:
            return []
        node.introduced = True
        return [f"{node.indent}{mark('running')} {node.label}"]


def _label(start: e.NodeStart) -> str:
    return brief(start.label) + ordinal(start)


def ordinal(start: e.NodeStart) -> str:
    """Which pass or item of its container an activation is, as a suffix."""
    between = (start.path or "").removeprefix(f"{start.parent}/").split("/")[:-1]
    return f" #{between[0]}" if start.parent and len(between) == 1 else ""
