"""Tells a failure that a resume may get past from one that it would meet again."""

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
        if has_failed and not paths.isdisjoint(accumulate(key.split("/"), "{}/{}".format)):
            since = history.steps.get(key.removesuffix(RAISED))
            if since is None or since.state != "done":
                return True
    return False
