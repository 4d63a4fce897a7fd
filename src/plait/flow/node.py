"""A node type is one declaration. Checks, the schema, the Inspector and the docs derive from it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

from msgspec import Meta, Struct

from plait.flow.ports import ERROR_OUT, TEXT_IN, TEXT_OUT, InPort, OutPort

if TYPE_CHECKING:
    from plait.engine import Context, Inputs, Options, Output, Tool
    from plait.flow.check import Check
    from plait.flow.graph import Graph

Effect = Literal["read", "write", "execute", "network", "host"]
Group = Literal["Start", "Think", "Arrange", "Shape", "Watch", "Tools"]
Role = Literal["start", "step", "constant", "tool", "window"]
Editor = Literal[
    "multiline", "markdown", "template", "json", "schema", "model", "tools", "members", "flow"
]
Count = Annotated[int, Meta(ge=1)]


def setting(description: str, *, editor: Editor | None = None, advanced: bool = False) -> Meta:
    """Annotates a node's field with its help text and with how the Inspector shows it."""
    hints: dict[str, Any] = {"x-editor": editor, "x-advanced": advanced}
    return Meta(description=description, extra_json_schema={k: v for k, v in hints.items() if v})


class Node(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True, dict=True):
    """Subclass this: fields are the settings, and the docstring is the help text."""

    kind: ClassVar[str]
    """What `type:` says in a file."""
    title: ClassVar[str]
    group: ClassVar[Group] = "Shape"
    icon: ClassVar[str] = "box"
    """The name of a Lucide icon."""
    role: ClassVar[Role] = "step"
    inputs: ClassVar[tuple[InPort, ...]] = (TEXT_IN,)
    outputs: ClassVar[tuple[OutPort, ...]] = (TEXT_OUT, ERROR_OUT)
    needs_project: ClassVar[bool] = False
    calls_a_peer: ClassVar[bool] = False
    """Its sub-flow has history and memories of its own, and may name this flow in turn."""

    name: Annotated[str, setting("The node's label.")] = ""
    description: Annotated[
        str,
        setting("Notes. A model sees them when the node is offered as a tool.", editor="multiline"),
    ] = ""

    def out_ports(self) -> Sequence[OutPort]:
        return self.outputs

    def default_port(self) -> str | None:
        """The port that a wire leaves by when it names none."""
        return self.outputs[0].name if self.outputs else None

    def members(self) -> Sequence[str]:
        """The ids of the nodes that this one contains and runs."""
        return ()

    def members_after(self, member: str) -> Sequence[str]:
        """The members that can run after this one has."""
        members = list(self.members())
        return members[members.index(member) + 1 :]

    def callees(self) -> Sequence[str]:
        """The node ids, tool types and functions that this one offers to a model."""
        return ()

    def subflow(self) -> str | None:
        """The path of a flow that this node runs, relative to its own file."""
        return None

    def effects(self) -> frozenset[Effect]:
        """What this node itself may touch. The graph adds what it can reach."""
        return frozenset()

    def can_stop_loop(self, graph: "Graph") -> bool:
        return any(graph.nodes[member].can_stop_loop(graph) for member in self.members())

    def constant(self) -> Any:
        """The output of a node whose role is `constant`."""
        raise TypeError(f"A {self.kind} node is not a constant.")

    def check(self, check: "Check") -> None:
        """Report what is wrong in the file, whoever runs it."""

    def check_setup(self, check: "Check", options: "Options") -> None:
        """Report what this machine or run lacks. It is called before each run: keep it quick."""

    def start_details(self, ctx: "Context", inputs: "Inputs") -> dict[str, Any]:
        """More fields for this node's `node_start` event."""
        return {}

    async def run(self, ctx: "Context", inputs: "Inputs") -> "Output | str":
        """Do the work. Anything that cannot be repeated freely goes through `ctx.step`."""
        raise TypeError(f"A {self.kind} node never executes.")

    async def offer(self, ctx: "Context", node_id: str) -> "Sequence[Tool]":
        """The tools that an agent gets by listing this node. By default: run it on a message."""
        return [ctx.delegate(node_id)]
