"""A character revises its own instructions."""

from collections.abc import Sequence

from plait.engine import Context, Preview, Tool
from plait.engine.events import MemoryUpdate
from plait.engine.turn import Briefer, seat_of
from plait.flow.check import Check
from plait.store.database import database
from plait.store.revisions import add_revision, text_in_force
from plait.support.errors import PlaitError
from plait.tools.base import ToolNode, action

_MAX_CHARACTERS = 20_000


class SelfPrompt(ToolNode, Briefer):
    """Lets a character revise its own instructions. The flow's file is left as it is."""

    kind = "self_prompt"
    title = "Self prompt"
    icon = "pen-line"

    async def _difference(self, ctx: Context, prompt: str) -> Preview:
        from difflib import unified_diff

        before = text_in_force(database(), seat_of(ctx).owner).splitlines()
        after = _checked(prompt).splitlines()
        return Preview("\n".join(unified_diff(before, after, "now", "revised", lineterm="")))

    @action("write", preview=_difference)
    async def revise(self, ctx: Context, prompt: str) -> str:
        """Revise your instructions from the next turn on. It replaces your last revision whole."""
        text = _checked(prompt)
        number = add_revision(database(), seat_of(ctx).owner, text, ctx.run.id)
        ctx.mark(MemoryUpdate("revise", str(number), text))
        return f"Saved as revision {number}."

    async def offer(self, ctx: Context, node_id: str) -> Sequence[Tool]:
        return [] if ctx.run.options.spark else await ToolNode.offer(self, ctx, node_id)

    def check(self, check: Check) -> None:
        if check.graph.wires_into(check.node_id):
            remedy = "Remove the wire, and add it to the agent's tools."
            check.error("Only a character can revise its own instructions.", remedy)

    async def brief(self, ctx: Context, task: str) -> str:
        async def read() -> str:
            return text_in_force(database(), seat_of(ctx).owner)

        text = await ctx.step("context/revision", read, str)
        return text and f"You have revised your instructions as follows:\n{text}"


def _checked(prompt: str) -> str:
    text = prompt.replace("\0", "").strip()
    if not 0 < len(text) <= _MAX_CHARACTERS:
        raise PlaitError(f"Instructions hold from 1 to {_MAX_CHARACTERS:,} characters.")
    return text
