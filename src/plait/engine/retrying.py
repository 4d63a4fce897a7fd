"""What can be done about a failed run: whether to resume it, and where to fork it."""

from collections.abc import Set
from itertools import accumulate

from plait.engine.events import NodeEnd
from plait.engine.journal import History
from plait.engine.playback import RAISED


def may_pass(history: History, node: str) -> bool:
    """Whether a resume has a step of this failed node to try again.

    It runs the same flow over the same recorded steps, so without one it ends the same way.
    """
    paths = {each.path for each in history.events if type(each) is NodeEnd and each.node == node}
    for key, step in history.steps.items():
        has_failed = key.endswith(RAISED) or step.state == "failed"
        if has_failed and _is_within(key, paths):
            since = history.steps.get(key.removesuffix(RAISED))
            if since is None or since.state != "done":
                return True
    return False


def innermost_failure(history: History, node: str) -> str:
    """The member in which a failed container's failure began. A fork from there reuses more."""
    ends = {each.path or "": each for each in history.events if type(each) is NodeEnd}
    failed = {path: end.node or "" for path, end in ends.items() if end.status == "failed"}
    own = {path for path, name in failed.items() if name == node}
    inside = [path for path in failed if _is_within(path, own)]
    return failed[max(inside, key=lambda path: path.count("/"))] if inside else node


def _is_within(path: str, roots: Set[str | None]) -> bool:
    return not roots.isdisjoint(accumulate(path.split("/"), "{}/{}".format))
