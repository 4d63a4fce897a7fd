"""Whether a tool may run. Permission comes from whoever runs the flow, never from the flow."""

from plait.engine.outcome import Approval
from plait.engine.tool import Call, Tool
from plait.models.messages import Json


async def denial(call: Call, tool: Tool, arguments: Json) -> str | None:
    """What to tell the model if this call is not allowed; None if it is."""
    ctx = call.ctx
    if not tool.ask and tool.effects <= ctx.run.options.allow | {"read"}:
        return None
    question = Approval(
        kind="permission", tool=tool.spec.name, arguments=arguments, effects=sorted(tool.effects)
    )
    decision = await ctx.run.people.ask(ctx, f"{call.key}/permission", question)
    if decision.approved:
        return None
    return f"The user denied this call. {decision.text or ''}".rstrip()
