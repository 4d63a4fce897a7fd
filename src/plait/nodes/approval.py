"""A person's review of a text."""

from plait.engine import Context, Inputs, NodeFailed, Output
from plait.engine.outcome import Approval
from plait.flow.check import Check
from plait.flow.node import Node
from plait.flow.ports import ANY_IN, ERROR_OUT, OutPort
from plait.support.errors import PlaitError

_KEY = "review"


class ApprovalNode(Node):
    """Waits for a person, who approves the text, perhaps after editing it, or rejects it."""

    kind = "approval"
    title = "Approval"
    group = "Arrange"
    icon = "user-check"
    inputs = (ANY_IN,)
    outputs = (
        OutPort("approved", "The text, as the person approved it."),
        OutPort("rejected", "The text, when the person rejects it."),
        OutPort("reason", "What the person said on rejecting it."),
        ERROR_OUT,
    )

    def check(self, check: Check) -> None:
        ports = {wire.source_port for wire in check.graph.wires_from(check.node_id)} - {"error"}
        if ports and "approved" not in ports:
            cause = "An approved text goes to no other node, so it will not be in the result."
            check.warn(cause, f"Wire '{check.node_id}.approved' to a node, such as a template.")

    async def run(self, ctx: Context, inputs: Inputs) -> Output:
        question = Approval(kind="review", arguments={"text": inputs.text})
        decision = await ctx.run.people.ask(ctx, _KEY, question)
        if decision.approved:
            text = inputs.text if decision.text is None else decision.text
            return Output(text, {"approved": text}, attachments=inputs.attachments)

        def failure() -> NodeFailed:
            ctx.run.journal.record_failure(f"{ctx.path}/{_KEY}")  # So a resume asks again.
            return NodeFailed(ctx.name, f"The text was rejected. {decision.text or ''}".rstrip())

        wired = _deciding_ports(ctx)
        ports = {"rejected": inputs.text, "reason": decision.text or ""}
        if wired & ports.keys():
            return Output("", ports, attachments=inputs.attachments)
        # Skipping the rest of a sub-flow would let the flow around it carry on.
        if wired == {"approved"} and not ctx.scope:
            return Output("", ports, dead_end=failure if ctx.run.options.edition >= 2 else None)
        raise PlaitError(failure().cause)


def _deciding_ports(ctx: Context) -> set[str]:
    """The ports by whose wires the flow can tell a rejection from an approval."""
    if ctx.parent and ctx.parent.node_id and ctx.parent.graph is ctx.graph:
        return set()  # A container or an agent takes this node's output, whatever its wires say.
    return {wire.source_port for wire in ctx.graph.wires_from(ctx.node_id)}
