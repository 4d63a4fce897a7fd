"""The same work for each item of a list."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from plait.engine import Context, Inputs, NodeFailed, Output, Piece
from plait.engine.data import join_texts
from plait.flow.node import setting
from plait.flow.ports import ANY_IN
from plait.nodes.container import LIST_OUTPUTS, Container, handed_on
from plait.nodes.items import Split, split_items
from plait.nodes.table import BadRow
from plait.support.errors import PlaitError, shorten

_MOST_FAILURES_EXPLAINED = 5
_MOST_FAILURES_NAMED = 100


class Map(Container):
    """Runs its members as a pipeline for each item of a JSON array, each line or each CSV row."""

    kind = "map"
    title = "For each"
    icon = "layers"
    inputs = (ANY_IN,)
    outputs = LIST_OUTPUTS

    split: Annotated[Split, setting("`auto` takes a JSON array, or else non-empty lines.")] = "auto"
    concurrency: Annotated[int, Meta(ge=1, le=1000), setting("Items at work at once.")] = 8
    on_error: Annotated[
        Literal["fail", "skip"],
        setting(
            "`fail` finishes the other items first; `skip` puts the error in the item's place."
        ),
    ] = "fail"

    async def run(self, ctx: Context, inputs: Inputs) -> Output:
        work, background = [], []
        for piece in inputs.pieces:
            if piece.background or piece.in_loop_as == "revision":
                background.append(piece.as_background())
            else:
                work.append(piece.value)
        wary = ctx.run.options.edition >= 2
        items = split_items(work, self.split, wary=wary)
        if wary and inputs.attachments and not inputs.text.strip():
            raise PlaitError(
                "A map splits text, not an attached file. "
                "Give the file as the message, as in `plait run FLOW - < FILE`."
            )
        failures: dict[int, str] = {}

        async def process(number: int) -> Output:
            outcome = await self._process(ctx, number, items[number - 1], background)
            if isinstance(outcome, Output):
                return outcome
            failures[number] = cause = str(outcome)
            return Output(f"Error: {cause}", {"data": {"error": cause}})

        limit = min(self.concurrency, ctx.graph.concurrency or self.concurrency)
        outputs = await ctx.together(range(1, len(items) + 1), process, limit)
        if failures and self.on_error == "fail":
            raise PlaitError(_summary(failures, items))
        approved = bool(outputs) and all(output.stops_loop for output in outputs)
        return Output(join_texts(outputs), {"items": [each.item for each in outputs]}, approved)

    async def _process(
        self, ctx: Context, number: int, item: Any, background: list[Piece]
    ) -> Output | PlaitError:
        if isinstance(item, BadRow):
            return item
        piece = Piece(item, "Item")
        for member in self.nodes:
            child = ctx.child(member, number)
            child.repeats = True
            if member == self.nodes[-1]:
                child.contribute(number)
            # A skipped failure is part of the result; any other is for a resume to try again.
            run = child.attempt if self.on_error == "skip" else child.activate
            try:
                outcome = await run(child.with_values([*background, piece]))
            except NodeFailed as failure:
                return failure
            if isinstance(outcome, NodeFailed) or outcome.starved or outcome.stops_loop:
                return outcome
            piece = handed_on(ctx, member, outcome)
        return outcome


def _summary(failures: dict[int, str], items: list[Any]) -> str:
    numbers = sorted(failures)
    named = ", ".join(map(str, numbers[:_MOST_FAILURES_NAMED]))
    more = ", …" if len(numbers) > _MOST_FAILURES_NAMED else ""
    lines = [f"{len(numbers)} of {len(items)} items failed: {named}{more}."]
    for number in numbers[:_MOST_FAILURES_EXPLAINED]:
        item = items[number - 1]
        shown = "" if isinstance(item, BadRow) else f" ({shorten(str(item), 40)})"
        lines.append(f"Item {number}{shown}: {failures[number]}")
    return "\n".join(lines)
