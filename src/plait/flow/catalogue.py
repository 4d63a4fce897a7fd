"""Every node type by name. A type's module is imported only when a flow uses it."""

from functools import cache
from pkgutil import resolve_name

from plait.flow.node import Node
from plait.support.errors import PlaitError, describe

_BUILT_IN = {
    "input": "plait.nodes.start:Input",
    "agent": "plait.agents.node:Agent",
    "pipeline": "plait.nodes.pipeline:Pipeline",
    "parallel": "plait.nodes.parallel:Parallel",
    "loop": "plait.nodes.loop:Loop",
    "map": "plait.nodes.map:Map",
    "router": "plait.nodes.router:Router",
    "flow": "plait.nodes.subflow:Subflow",
    "approval": "plait.nodes.approval:ApprovalNode",
    "template": "plait.nodes.template:Template",
    "value": "plait.nodes.value:Value",
    "text_output": "plait.nodes.windows:TextOutput",
    "events": "plait.nodes.windows:Events",
    "chat": "plait.nodes.windows:Chat",
    "calculator": "plait.tools.calculator:Calculator",
    "clock": "plait.tools.clock:Clock",
    "files": "plait.tools.files:Files",
    "terminal": "plait.tools.terminal:Terminal",
    "python": "plait.tools.python:Python",
    "http": "plait.tools.http:Http",
    "web_page": "plait.tools.web_page:WebPage",
    "web_search": "plait.tools.web_search:WebSearch",
    "sql": "plait.tools.sql:Sql",
    "mcp": "plait.tools.mcp:Mcp",
    "knowledge": "plait.tools.knowledge:Knowledge",
    "memory": "plait.tools.memory:MemoryTool",
    "m2m": "plait.tools.m2m:M2m",
    "self_prompt": "plait.tools.self_prompt:SelfPrompt",
    "spark": "plait.tools.spark:Spark",
}


def type_names() -> list[str]:
    return list(_BUILT_IN | _plug_ins() | _BUILT_IN)


@cache
def find_type(name: str) -> type[Node] | None:
    """The type called `name`, or None. Raises `PlaitError` if its plug-in is broken."""
    target = _BUILT_IN.get(name) or _plug_ins().get(name)
    if target is None:
        return None
    try:
        found = resolve_name(target)
    except (Exception, SystemExit) as error:
        raise PlaitError(f"The node type '{name}' failed to load: {describe(error)}.") from error
    if not (isinstance(found, type) and issubclass(found, Node)):
        raise PlaitError(f"The node type '{name}' ({target}) is not a subclass of plait.Node.")
    if getattr(found, "kind", None) != name or not hasattr(found, "title"):
        raise PlaitError(f"The node type '{name}' ({target}) needs kind = '{name}' and a title.")
    return found


@cache
def _plug_ins() -> dict[str, str]:
    from importlib.metadata import entry_points

    return {entry.name: entry.value for entry in entry_points(group="plait.nodes")}
