"""Build and run flows of language-model agents."""

from importlib import import_module

TYPE_CHECKING = False  # Importing `typing` would delay the command's handling of Ctrl-C.

if TYPE_CHECKING:
    from plait.api.flow import Flow, agent, load
    from plait.api.functions import tool
    from plait.api.stored import StoredRun, find_run
    from plait.engine import Context, Inputs, Output
    from plait.engine.events import Event
    from plait.engine.outcome import Approval, Decision
    from plait.engine.result import Result
    from plait.engine.run import Run
    from plait.engine.sparks import finish_sparks
    from plait.flow.node import Node, setting
    from plait.support.errors import PlaitError, Problem, Refused
    from plait.tools.base import ToolNode, action

    __version__: str

# Each name is imported when it is first used, so that the command starts quickly.
_EXPORTS = {
    "api.flow": ("Flow", "agent", "load"),
    "api.functions": ("tool",),
    "api.stored": ("StoredRun", "find_run"),
    "engine": ("Context", "Inputs", "Output"),
    "engine.events": ("Event",),
    "engine.outcome": ("Approval", "Decision"),
    "engine.result": ("Result",),
    "engine.run": ("Run",),
    "engine.sparks": ("finish_sparks",),
    "flow.node": ("Node", "setting"),
    "support.errors": ("PlaitError", "Problem", "Refused"),
    "tools.base": ("ToolNode", "action"),
}

__all__ = [
    "Approval",
    "Context",
    "Decision",
    "Event",
    "Flow",
    "Inputs",
    "Node",
    "Output",
    "PlaitError",
    "Problem",
    "Refused",
    "Result",
    "Run",
    "StoredRun",
    "ToolNode",
    "action",
    "agent",
    "find_run",
    "finish_sparks",
    "load",
    "setting",
    "tool",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return import_module("importlib.metadata").version("plait")
        for module, names in _EXPORTS.items():
            if name in names:
                globals()[name] = getattr(import_module(f"plait.{module}"), name)
                return globals()[name]
        raise AttributeError(f"module 'plait' has no attribute '{name}'")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
