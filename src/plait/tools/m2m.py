"""A message from one character to another."""

from collections.abc import Sequence
from typing import Annotated

from msgspec import structs

from plait.engine import Context, Inputs, Output, Piece, Tool
from plait.engine.places import MAX_HOPS
from plait.engine.scheduler import Schedule
from plait.engine.turn import hops_to
from plait.flow.check import Check
from plait.flow.node import setting
from plait.support.errors import PlaitError
from plait.tools.base import ToolNode


class M2m(ToolNode, kw_only=True):
    """Sends a message to the character in another flow, and returns its reply."""

    kind = "m2m"
    title = "Message a character"
    icon = "messages-square"
    calls_a_peer = True

    to: Annotated[str, setting("The other flow's file, relative to this one.", editor="flow")]

    def subflow(self) -> str:
        return self.to

    def check(self, check: Check) -> None:
        if self.ask and check.graph.wires_into(check.node_id):
            remedy = "Put an 'approval' node on the wire instead."
            check.error("'ask' holds only when an agent sends the message.", remedy, "ask")

    async def offer(self, ctx: Context, node_id: str) -> Sequence[Tool]:
        if ctx.run.options.spark:
            return []
        tool, other = ctx.delegate(node_id), ctx.graph.subflows[node_id]
        about = f"Send {other.name} a message and get the reply. "
        about += self.description or other.description
        spec = structs.replace(tool.spec, description=about.strip())
        return [structs.replace(tool, spec=spec, ask=self.ask)]

    async def run(self, ctx: Context, inputs: Inputs) -> Output:
        if ctx.run.options.spark:
            raise PlaitError("A spark cannot message another character.")
        if len(list(hops_to(ctx))) >= MAX_HOPS:
            raise PlaitError(f"A chain of messages ends at {MAX_HOPS} hops. Answer by yourself.")
        message = Piece(inputs.briefing, "Message")
        return await Schedule(ctx, ctx.graph.subflows[ctx.node_id], message).finish()
