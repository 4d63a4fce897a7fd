"""Who an agent is, and what its tools have to tell it at the start of a turn."""

from typing import TYPE_CHECKING, Annotated

from msgspec import Struct

from plait.engine import Context, Inputs
from plait.engine.turn import Briefer, seat_of
from plait.flow.node import setting

if TYPE_CHECKING:
    from plait.agents.node import Agent


class Character(Struct, omit_defaults=True, forbid_unknown_fields=True):
    identity: Annotated[str, setting("Who it is.", editor="multiline")] = ""
    personality: Annotated[str, setting("How it speaks and behaves.", editor="multiline")] = ""

    def introduction(self, ctx: Context) -> str:
        caller = seat_of(ctx).caller
        lines = (
            self.identity and f"Your identity: {self.identity.strip()}",
            self.personality and f"Your personality: {self.personality.strip()}",
            caller and f"You are talking to another character: {caller}.",
        )
        return "\n".join(filter(None, lines))


async def briefings(ctx: Context, agent: "Agent", inputs: Inputs) -> list[str]:
    """One from each type of tool that gives any, since two of a type share what they keep."""
    sections: dict[type, str] = {}
    for name in agent.tools:
        tool = ctx.graph.node(name)
        if isinstance(tool, Briefer) and type(tool) not in sections:
            sections[type(tool)] = await tool.brief(ctx, inputs.briefing)
    return list(sections.values())
