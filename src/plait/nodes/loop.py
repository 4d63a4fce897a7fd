"""The feedback loop."""

from collections.abc import Sequence
from typing import Annotated

from msgspec import structs

from plait.engine import Context, Inputs, Output, Piece
from plait.engine.events import LoopPass
from plait.flow.check import Check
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

    def check(self, check: Check) -> None:
        super().check(check)
        graph = check.graph
        if graph.document.problems:  # Its members may be missing, or contain each other.
            return
        first = graph.nodes[self.nodes[0]]
        if len(self._critics(graph)) == len(self.nodes) and first.kind not in ("agent", "pipeline"):
            remedy = "Make the writer a member of its own, before the critic."
            check.error("Every member can stop this loop, so none gives the draft.", remedy)

    async def run(self, ctx: Context, inputs: Inputs) -> Output:
        critics = self._critics(ctx.graph)
        drafter = next((m for m in reversed(self.nodes) if m not in critics), self.nodes[0])
        task = Piece(inputs.briefing, "Task", in_loop_as="task", attachments=inputs.attachments)
        draft: Output | None = None
        pieces = inputs.pieces
        for number in range(1, self.max_passes + 1):
            ctx.mark(LoopPass(number, self.max_passes))
            outputs: list[Output] = []
            for member in self.nodes:
                child = ctx.child(member, number)
                child.in_loop = child.repeats = True
                if member == drafter and draft is None:
                    child.contribute()
                output = await child.activate(child.with_values(pieces))
                over = output.stops_loop or output.starved
                if member == drafter and (output.draft or not (over and draft)):
                    draft = output.draft or output
                    child.partial = [draft.text]
                    child.contribute()
                if over:
                    return _returned(draft, "" if output.starved else inputs.text)
                outputs.append(output)
                pieces = [task.as_background(), handed_on(ctx, member, output)]
            pieces = self._revision(ctx, task, outputs)
        if critics:
            ctx.hit_limit("max_passes")
        return _returned(draft, inputs.text)

    def _critics(self, graph: Graph) -> set[str]:
        return {member for member in self.nodes if graph.nodes[member].can_stop_loop(graph)}

    def _revision(self, ctx: Context, task: Piece, outputs: list[Output]) -> list[Piece]:
        """What the first member sees in the next pass."""
        first, last = outputs[0].draft or outputs[0], outputs[-1]
        if first is last:  # With no feedback, it works on its own output.
            return [task.as_background(), Piece(first.text, "Your last draft")]
        label = f"Feedback from {ctx.graph.label(self.nodes[-1])}"
        notes = {"Your last draft": first.text, label: last.text}
        return [task, *(Piece(text, label, in_loop_as="revision") for label, text in notes.items())]


def _returned(draft: Output | None, otherwise: str) -> Output:
    return structs.replace(draft, stops_loop=False) if draft else Output(otherwise)
