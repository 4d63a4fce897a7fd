"""Members in a row."""

from plait.engine import Context, Inputs, Output
from plait.engine.events import PipelineStep
from plait.nodes.container import Container, handed_on


class Pipeline(Container):
    """Runs its members in order. Each one's output is the next one's input."""

    kind = "pipeline"
    title = "Pipeline"
    icon = "chevrons-right"

    async def run(self, ctx: Context, inputs: Inputs) -> Output:
        pieces = inputs.pieces
        task = [piece for piece in pieces if piece.background and piece.source == ""]
        output = Output(inputs.text)
        for step, member in enumerate(self.nodes, 1):
            ctx.mark(PipelineStep(step, len(self.nodes), member))
            child = ctx.child(member)
            if step == len(self.nodes):
                child.make_final()
            before, output = output, await child.activate(child.with_values(pieces))
            if output.stops_loop:
                return Output(before.text, stops_loop=True)
            pieces = [*task, handed_on(ctx, member, output)]
        return output
