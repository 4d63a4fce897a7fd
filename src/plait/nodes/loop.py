"""The feedback loop."""

from collections.abc import Sequence
from typing import Annotated

from msgspec import structs

from plait.engine import Context, Inputs, Output, Piece
from plait.engine.events import LoopPass
from plait.flow.graph import Graph
from plait.flow.node import Count, setting
from plait.nodes.container import Container, handed_on


class Loop(Container):
    """Repeats its members until one of them approves. It returns the draft, not the critique."""

    kind = "loop"
    title = "Feedback loop"
    icon = "repeat"

    max_passes: Annotated[Count, setting("How often the members may run.")] = 4

    def members_after(self, member: str) -> Sequence[str]:
        return self.nodes

    def can_stop_loop(self, graph: Graph) -> bool:
        return False  # Its critics stop this loop, not one around it.

    async def run(self, ctx: Context, inputs: Inputs) -> Output:
        graph = ctx.graph
        critics = {member for member in self.nodes if graph.nodes[member].can_stop_loop(graph)}
        drafter = next((m for m in reversed(self.nodes) if m not in critics), self.nodes[0])
        task = Piece(inputs.briefing, "Task", background=True, attachments=inputs.attachments)
        draft: Output | None = None
        pieces = inputs.pieces
        for number in range(1, self.max_passes + 1):
            ctx.mark(LoopPass(number, self.max_passes))
            outputs: list[Output] = []
            for member in self.nodes:
                child = ctx.child(member, number)
                child.in_loop = child.repeats = True
                output = await child.activate(child.with_values(pieces))
                # With no budget left a member says nothing, and further passes would be empty.
                over = output.stops_loop or bool(child.limit and not output.text)
                if output.draft or (member == drafter and not (over and draft)):
                    draft = output.draft or output
                if over:
                    return _returned(draft, inputs)
                outputs.append(output)
                pieces = [task, handed_on(ctx, member, output)]
            pieces = self._revision(ctx, task, outputs)
        if critics:
            ctx.hit_limit("max_passes")
        return _returned(draft, inputs)

    def _revision(self, ctx: Context, task: Piece, outputs: list[Output]) -> list[Piece]:
        """What the first member sees in the next pass."""
        first = outputs[0].draft or outputs[0]
        own = Piece(
            first.text, "Your last draft", self.nodes[0], background=first is not outputs[-1]
        )
        if not own.background:
            return [task, own]
        label = f"Feedback from {ctx.graph.label(self.nodes[-1])}"
        return [task, own, Piece(outputs[-1].text, label, self.nodes[-1])]


def _returned(draft: Output | None, inputs: Inputs) -> Output:
    return structs.replace(draft, stops_loop=False) if draft else Output(inputs.text)
