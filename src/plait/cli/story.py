"""Turns a run's events into lines to keep, and tracks what is at work now."""

from dataclasses import dataclass

from plait.cli.wording import (
    DENIED,
    brief,
    call_text,
    dim,
    mark,
    node_line,
    retry_line,
    tool_line,
)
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
        self._headings: dict[int, Activation] = {}
        """By depth, the nodes that the next line would seem to stand under."""

    def tell(self, event: e.Event) -> list[str]:
        if isinstance(event, e.NodeStart):
            parent = self.active.get(event.parent)
            depth = parent.depth + 1 if parent else 0
            self.active[event.path] = Activation(_label(event), depth, parent, event.at)
            return self._introduce(parent)
        if isinstance(event, e.NodeEnd):
            return [self._ending(event)]
        if (node := self.active.get(event.path)) and (line := self._follow(node, event)):
            return [*self._introduce(node), self._under(node) + line]
        return []

    def _ending(self, end: e.NodeEnd) -> str:
        node = self.active.pop(end.path, None)
        if node is None:  # It was skipped.
            parent = self.active.get((end.path or "").rpartition("/")[0])
            return self._under(parent) + node_line(own_id(end), end)
        start = self._under(node.parent)
        if node.reused and end.status == "done":
            return f"{start}{mark('done')} {node.label}  {dim('reused')}"
        return start + node_line(node.label, end, with_error=not node.introduced)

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
                return retry_line(event)
            case e.ToolStart():
                node.doing, node.tail = call_text(event.tool, event.arguments), ""
                node.progress = None
            case e.ToolEnd():
                return tool_line(event)
            case e.ApprovalAnswer(approved=False):
                return DENIED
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

    def _under(self, node: Activation | None) -> str:
        """Starts a line under `node`. Branches interleave, so it names `node` if it must."""
        depth = node.depth + 1 if node else 0
        self._headings = {at: each for at, each in self._headings.items() if at < depth}
        whose = ""
        while node and self._headings.get(node.depth) is not node:
            whose, node = f"{node.label}: {whose}", node.parent
        return "  " * depth + (whose and dim(whose))

    def _introduce(self, node: Activation | None) -> list[str]:
        """A node gets an opening line only once there is something to put under it."""
        if node is None or node.introduced:
            return []
        line = f"{self._under(node.parent)}{mark('running')} {node.label}"
        node.introduced, self._headings[node.depth] = True, node
        return [line]


def _label(start: e.NodeStart) -> str:
    return brief(start.label) + ordinal(start)


def own_id(event: e.Event) -> str:
    """The node's id, without the sub-flows around it."""
    return brief((event.node or "").rpartition("/")[2])


def ordinal(start: e.NodeStart) -> str:
    """Which pass or item of its container an activation is, as a suffix."""
    between = (start.path or "").removeprefix(f"{start.parent}/").split("/")[:-1]
    return f" #{between[0]}" if start.parent and len(between) == 1 else ""
