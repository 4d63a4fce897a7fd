"""Arithmetic for models."""

from plait.engine import Context
from plait.tools.arithmetic import calculate
from plait.tools.base import ToolNode, action


class Calculator(ToolNode):
    """Works out arithmetic, exactly where it can."""

    kind = "calculator"
    title = "Calculator"
    icon = "calculator"

    @action()
    async def calculate(self, ctx: Context, expression: str) -> str:
        """Work out arithmetic: + - * / // % ** ( ), sqrt, round, abs, min, max, log, sin, pi."""
        return calculate(expression)
