"""A flow, loaded from a file or built in code."""

import re
from collections.abc import AsyncIterator, Iterable
from functools import partial
from pathlib import Path
from typing import Any, Self, Unpack

import msgspec

from plait.api.driving import block, finish, follow
from plait.api.functions import AnyFunction, by_name, lend
from plait.api.launch import Report, examine, launch
from plait.api.options import PathLike, ResumeOptions, RunOptions
from plait.api.stored import find_run
from plait.engine.events import Event
from plait.engine.result import Result
from plait.engine.run import Run
from plait.engine.signature import convert, schema_of
from plait.flow.bundle import Bundle, load_data, load_file
from plait.flow.file import FORMAT
from plait.support.errors import Problem, Refused
from plait.support.files import write_atomically
from plait.support.yaml import dump
from plait.tools.function import Function


class Flow:
    """`add` and `wire` take what a file would hold, and return the flow."""

    def __init__(
        self, name: str = "", *, description: str = "", concurrency: int | None = None
    ) -> None:
        top = {"name": name, "description": description, "concurrency": concurrency}
        given = {key: value for key, value in top.items() if value not in ("", None)}
        self._data: dict[str, Any] = {"plait": FORMAT, **given, "nodes": {}, "wires": []}
        self._folder = Path.cwd()
        self._functions: dict[str, Function] = {}
        self._answer_types: dict[str, Any] = {}
        self._bundle: Bundle | None = None

    def __repr__(self) -> str:
        return f"<Flow {self._data.get('name', '')!r} of {', '.join(self._data['nodes'])}>"

    def add(self, node_id: str, node_type: str, /, **settings: Any) -> Self:
        """`tools` may hold functions and flows, and `output_schema` may be a Python type."""
        self._claim(node_id)
        self._data["nodes"][node_id] = {"type": node_type}
        if not isinstance(tools := settings.get("tools"), str | None):
            listed = tools if isinstance(tools, Iterable) else [tools]
            settings["tools"] = [self._provide(each) for each in listed]
        if not isinstance(shape := settings.get("output_schema"), dict | str | None):
            self._answer_types[node_id], settings["output_schema"] = shape, schema_of(shape)
        self._data["nodes"][node_id] |= msgspec.to_builtins(settings, enc_hook=_path_as_text)
        return self

    def wire(self, *ends: str) -> Self:
        """`wire("a", "b.port", "c")`, or `wire("a -> b")`."""
        self._bundle = None
        self._data.setdefault("wires", []).append(" -> ".join(ends))
        return self

    def to_yaml(self) -> str:
        sources = self._bundle.sources if self._bundle else None
        return sources.text if sources and sources.path else dump(self._data)

    def save(self, path: PathLike) -> None:
        """Functions are saved by name: supply them again to `plait.load`."""
        write_atomically(Path(path), self.to_yaml().encode())

    def check(self, **options: Unpack[RunOptions]) -> Report:
        """What would refuse a run with these options, and what the flow may touch."""
        return examine(self._built(), options)

    def run(self, message: str | None = None, **options: Unpack[RunOptions]) -> Result:
        """Run to the end. Every outcome is a result, so look at its `status`."""
        return self._typed(block(partial(self.start, message, **options)))

    async def arun(self, message: str | None = None, **options: Unpack[RunOptions]) -> Result:
        return self._typed(await finish(partial(self.start, message, **options)))

    def stream(
        self, message: str | None = None, **options: Unpack[RunOptions]
    ) -> AsyncIterator[Event]:
        """The run's events as they happen. The last is `run_end`."""
        return follow(partial(self.start, message, **options))

    def start(self, message: str | None = None, **options: Unpack[RunOptions]) -> Run:
        """Begin on the running loop, for a handle to stop or await. Raises `Refused`."""
        return launch(self._built(), message, options)

    def resume(self, run: str, **options: Unpack[ResumeOptions]) -> Result:
        """Go on with a run of this flow, as it was then, with this flow's functions."""
        return self._typed(find_run(run, self._functions.values()).resume(**options))

    def _built(self) -> Bundle:
        if self._bundle is None:
            self._bundle = load_data(self._data, self._folder, self._functions)
            for node_id, shape in self._answer_types.items():
                vars(self._bundle.graph.nodes[node_id])["answer_type"] = shape
        return self._bundle

    def _typed(self, result: Result) -> Result:
        if result.data is not None and self._answer_types:
            answered = {id for id, node in result.nodes.items() if node.status in ("done", "limit")}
            ran = [id for id in self._built().graph.ends if id in answered]
            if ran and ran[0] in self._answer_types:
                result.data = convert(result.data, self._answer_types[ran[0]])
        return result

    def _claim(self, node_id: str) -> None:
        if node_id in self._data["nodes"]:
            remedy = "Give each node, and each agent used as a tool, a name of its own."
            raise Refused(Problem(f"The flow already has a node '{node_id}'.", remedy))
        self._bundle = None

    def _provide(self, tool: "str | AnyFunction | Flow") -> Any:
        """The name to list in `tools`, after adding whatever stands behind it."""
        if not isinstance(tool, Flow):
            return lend(self._functions, tool) if callable(tool) else tool
        for function in tool._functions.values():
            lend(self._functions, function)
        built = tool._built()
        if built.sources.path:
            node_id = _id_from(Path(built.sources.path).stem)
            if self._data["nodes"].get(node_id, {}).get("path") != built.sources.path:
                self.add(node_id, "flow", path=built.sources.path)
            return node_id
        steps = [step for step in built.graph.steps if step != built.graph.start]
        if len(steps) != 1:
            remedy = "Save it and load the file, or put its nodes in one container."
            raise Refused(
                Problem("A flow built in code is a tool only if it has one step.", remedy)
            )
        for node_id, settings in tool._data["nodes"].items():
            if node_id != built.graph.start and self._data["nodes"].get(node_id) is not settings:
                self._claim(node_id)
                self._data["nodes"][node_id] = settings
        self._answer_types |= tool._answer_types
        return steps[0]


def load(path: PathLike, tools: Iterable[AnyFunction] = ()) -> Flow:
    """Read a flow file. `tools` supplies the functions that it names. Raises `Refused`."""
    flow = Flow()
    flow._functions = by_name(tools)
    bundle = flow._bundle = load_file(Path(path), flow._functions)
    if bundle.errors:
        raise Refused(*bundle.errors)
    nodes = {id: {"type": n.kind, **msgspec.to_builtins(n)} for id, n in bundle.graph.nodes.items()}
    flow._data = bundle.graph.document.data | {"nodes": nodes}
    flow._folder = Path(bundle.sources.folder)
    return flow


def agent(**settings: Any) -> Flow:
    """A flow of one agent with these settings. In another agent's `tools` it is a sub-agent."""
    name = settings.get("name", "")
    node_id = _id_from(name) or "agent"
    start = "message" if node_id == "input" else "input"
    return Flow(name).add(start, "input").add(node_id, "agent", **settings).wire(start, node_id)


def _id_from(name: str) -> str:
    return re.sub(r"\W+", "_", name.lower()).strip("_")[:60]


def _path_as_text(value: Any) -> str:
    if isinstance(value, Path):
        return str(value)
    raise TypeError(f"A setting must be something that YAML can hold, not {value!r}.")
