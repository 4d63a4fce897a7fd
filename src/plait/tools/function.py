"""Python functions as tools."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

from plait.engine import Call, Context, Tool
from plait.engine.calls import MAX_RESULT_CHARACTERS
from plait.engine.signature import Signature
from plait.flow.node import Node
from plait.support.errors import Problem, Refused
from plait.support.threads import in_thread


class Function(Node):
    """A typed function, sync or async, that the program running a flow supplies."""

    kind = "function"
    title = "Function"
    group = "Tools"
    role = "tool"

    function: Callable[..., Any]
    side_effects: bool = True
    ask: bool = False

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)

    @cached_property
    def signature(self) -> Signature:
        try:
            return Signature(self.function)
        except (TypeError, NameError, ValueError) as error:
            name = getattr(self.function, "__name__", repr(self.function))
            remedy = "Give it parameters of types that JSON can hold, defined at module level."
            raise Refused(Problem(f"'{name}' cannot be a tool: {error}.", remedy)) from error

    @cached_property
    def tool(self) -> Tool:
        return Tool(
            spec=self.signature.spec(self.name or self.signature.name, self.description),
            run=self._run,
            parse=self.signature.parse,
            repeatable=not self.side_effects,
            ask=self.ask,
        )

    async def offer(self, ctx: Context, node_id: str) -> Sequence[Tool]:
        return [self.tool]

    @cached_property
    def _is_async(self) -> bool:
        return inspect.iscoroutinefunction(self.function)

    async def _run(self, call: Call) -> Any:
        named = dict(call.arguments)
        placed = [named.pop(name) for name in self.signature.positional]
        if self._is_async:
            result = self.function(*placed, **named)
        else:
            result = await in_thread(self.function, *placed, **named)
        result = await result if inspect.isawaitable(result) else result
        if inspect.isasyncgen(result):
            return [item async for item in result]
        if isinstance(result, Iterator):  # Its work is still to be done, and it may be endless.
            return await in_thread(list, islice(result, MAX_RESULT_CHARACTERS))
        return result
