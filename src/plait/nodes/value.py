"""A constant."""

from collections.abc import Sequence
from typing import Annotated, Any

from plait.engine import Context, Inputs, Output
from plait.engine.data import as_text
from plait.flow.node import Node, setting
from plait.flow.ports import OutPort, PortType


class Value(Node):
    """Constant text or JSON, such as a schema or a list of messages."""

    kind = "value"
    title = "Value"
    icon = "braces"
    role = "constant"
    inputs = ()
    outputs = (OutPort("text", "The value: text, JSON or messages."),)

    value: Annotated[Any, setting("Text, or any JSON.", editor="json")] = ""

    def constant(self) -> Any:
        return self.value

    def out_ports(self) -> Sequence[OutPort]:
        return [OutPort("text", self.outputs[0].description, self._type())]

    def _type(self) -> PortType:
        value = self.value
        if isinstance(value, str):
            return "text"
        first = value[0] if isinstance(value, list) and value else value
        return (
            "messages"
            if isinstance(first, dict) and {"role", "content"} <= first.keys()
            else "json"
        )

    async def run(self, ctx: Context, inputs: Inputs) -> Output:
        return Output(as_text(self.value))
