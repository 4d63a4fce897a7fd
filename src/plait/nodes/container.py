"""What the nodes that hold other nodes have in common."""

from collections.abc import Sequence
from typing import Annotated

from plait.engine import Context, Output, Piece
from plait.flow.check import Check
from plait.flow.node import Node, setting
from plait.flow.ports import ERROR_OUT, OutPort

LIST_OUTPUTS = (
    OutPort("text", "The outputs, joined in order."),
    OutPort("items", "The outputs as a JSON array.", "json"),
    ERROR_OUT,
)


class Container(Node):
    group = "Arrange"

    nodes: Annotated[list[str], setting("The ids of its members, in order.", editor="members")] = []

    def members(self) -> Sequence[str]:
        return self.nodes

    def check(self, check: Check) -> None:
        if not self.nodes:
            check.error(f"The {self.kind} is empty.", "Give it at least one member ('nodes').")
        for index, member in enumerate(self.nodes):
            if member in check.graph.nodes and check.graph.nodes[member].default_port() is None:
                cause = f"'{member}' chooses between wires, and a member can have none."
                remedy = "Put it and its branches in a file of their own, run by a 'flow' node."
                if check.graph.nodes[member].role == "step":
                    check.error(cause, remedy, "nodes", index)


def handed_on(ctx: Context, member: str, output: Output) -> Piece:
    """A member's output as the next member's input."""
    return Piece(output.text, ctx.graph.label(member), member, attachments=output.attachments)
