"""Text with other nodes' outputs set into it."""

import re
from contextlib import suppress
from functools import cached_property
from itertools import accumulate
from typing import Annotated, Any

import msgspec

from plait.engine import Context, Inputs, Output
from plait.engine.data import as_text
from plait.flow.check import Check
from plait.flow.node import Node, setting
from plait.flow.ports import ANY_IN
from plait.flow.slots import SLOT, source_of
from plait.support.errors import PlaitError, shorten, suggest
from plait.support.jsontext import MISSING, NotJson, decode, pick, read_json

_ESCAPE = re.compile(r"\\.")
MAX_CHARACTERS = 50_000_000


class Template(Node):
    """Fills text: {{input}} is the incoming text, and {{id}} or {{id.field}} a node wired in."""

    kind = "template"
    title = "Template"
    icon = "text-cursor-input"
    inputs = (ANY_IN,)

    text: Annotated[str, setting("The text to fill.", editor="template")] = "{{input}}"

    @cached_property
    def _parts(self) -> list[str]:
        """Literal text and slots, by turns."""
        return SLOT.split(self.text)

    @cached_property
    def _names(self) -> set[str]:
        return set(map(source_of, self._parts[1::2]))

    @cached_property
    def _quoted_slots(self) -> list[int] | None:
        """If the text is written as JSON, the places in `_parts` of the slots inside strings."""
        literals = self._parts[::2]
        outline = "0".join(literals)
        try:
            if '"' not in outline or not isinstance(decode(outline), dict | list):
                return None
        except NotJson:
            return None
        quotes = accumulate(_ESCAPE.sub("", literal).count('"') for literal in literals)
        return [2 * number + 1 for number, count in enumerate(quotes) if count % 2]

    def check(self, check: Check) -> None:
        known = {"input", *(wire.source for wire in check.graph.wires_into(check.node_id))}
        for name in sorted(self._names - known):
            remedy = suggest(name, sorted(known))
            if check.node_id in check.graph.owners:
                remedy = "In a container, a template sees {{input}} and the values wired to it."
            elif name in check.graph.nodes:
                remedy = f"Wire '{name}' to this node."
            check.error(f"{{{{{name}}}}} is not a node that is wired in.", remedy, "text")

    async def run(self, ctx: Context, inputs: Inputs) -> Output:
        parts, slots = list(self._parts), self._parts[1::2]
        filled = {
            slot: as_text(self._look_up(ctx, slot.strip(), inputs)) for slot in dict.fromkeys(slots)
        }
        parts[1::2] = [filled[slot] for slot in slots]
        if sum(map(len, parts)) > MAX_CHARACTERS:
            raise PlaitError(f"The text would be over {MAX_CHARACTERS:,} characters long.")
        if self._quoted_slots is None or ctx.run.options.edition < 2:
            return Output("".join(parts), attachments=inputs.attachments)
        for place in self._quoted_slots:
            parts[place] = msgspec.json.encode(parts[place]).decode()[1:-1]
        output = Output("".join(parts), attachments=inputs.attachments)
        with suppress(NotJson):  # A slot outside quotes may have brought plain text.
            output.ports = {"data": decode(output.text)}
        return output

    def _look_up(self, ctx: Context, slot: str, inputs: Inputs) -> Any:
        name, _, field = slot.partition(".")
        pieces = inputs.by_source.get(name, []) if name in ctx.graph.nodes else []
        if name == "input" and not pieces:
            return _field_of(self._incoming(ctx, inputs), field, slot)
        port, _, rest = field.partition(".")
        if (
            port != "text"
            and (name, port) in ctx.graph.wired_ports
            and port in self._ports(ctx, name)
        ):
            pieces, field = [piece for piece in pieces if piece.source_port == port], rest
        if not pieces:
            return ""  # Its wire was skipped.
        main = next((piece for piece in pieces if piece.source_port == "text"), pieces[0])
        return _field_of(main.value, field, slot)

    def _ports(self, ctx: Context, source: str) -> set[str]:
        return {w.source_port for w in ctx.graph.wires_from(source) if w.target == ctx.node_id}

    def _incoming(self, ctx: Context, inputs: Inputs) -> str:
        """A value that has a slot of its own is not also part of the incoming text."""
        if len(inputs.pieces) == 1:
            return inputs.text
        nodes = ctx.graph.nodes
        placed = {name for name in self._names if name in nodes and nodes[name].role == "constant"}
        return Inputs([piece for piece in inputs.pieces if piece.source not in placed]).text


def _field_of(value: Any, field: str, slot: str) -> Any:
    if not field:
        return value
    try:
        data = read_json(value) if isinstance(value, str) else value
    except NotJson:
        if field == "text":  # The port's name, not a field's.
            return value
        raise PlaitError(f"{{{{{slot}}}}} needs JSON, but got '{shorten(value)}'.") from None
    if (found := pick(data, field)) is MISSING:
        remedy = suggest(field, data) if isinstance(data, dict) and data else ""
        raise PlaitError(f"{{{{{slot}}}}} is not in {shorten(as_text(data))}. {remedy}".rstrip())
    return found
