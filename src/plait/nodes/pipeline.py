"""Members in a row."""

from msgspec import structs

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
        draft: Output | None = None
        latest_answer = ""
        for step, member in enumerate(self.nodes, 1):
            ctx.mark(PipelineStep(step, len(self.nodes), member))
            child = ctx.child(member)
            if step == len(self.nodes):
                child.make_final().contribute()
            output = await child.activate(child.with_values(pieces))
            judges = ctx.in_loop and ctx.graph.nodes[member].can_stop_loop(ctx.graph)
            if output.starved:
                return ctx.fall_back_on(latest_answer)
            draft = (output.draft or draft) if judges else output
            if output.stops_loop:
                break
            if child.usage and not judges:
                latest_answer = output.text
            pieces = [*inputs.task, handed_on(ctx, member, output)]
        return structs.replace(output, draft=draft) if judges else output
