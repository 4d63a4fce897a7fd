"""Members side by side."""

from collections.abc import Sequence

from plait.engine import Context, Inputs, Output
from plait.engine.data import join_texts
from plait.nodes.container import LIST_OUTPUTS, Container


class Parallel(Container):
    """Runs its members together on the same input."""

    kind = "parallel"
    title = "Parallel"
    icon = "split"
    outputs = LIST_OUTPUTS

    def members_after(self, member: str) -> Sequence[str]:
        return ()

    async def run(self, ctx: Context, inputs: Inputs) -> Output:
        async def branch(place: int) -> Output:
            child = ctx.child(self.nodes[place])
            child.contribute(place)
            return await child.activate(child.with_values(inputs.pieces))

        outputs = await ctx.together(range(len(self.nodes)), branch, ctx.graph.concurrency)
        # A panel of critics ends a loop only when they all agree.
        votes = [
            output.stops_loop
            for member, output in zip(self.nodes, outputs, strict=True)
            if ctx.in_loop and ctx.graph.nodes[member].can_stop_loop(ctx.graph)
        ]
        items = [output.item for output in outputs]
        return Output(join_texts(outputs), {"items": items}, stops_loop=bool(votes) and all(votes))
