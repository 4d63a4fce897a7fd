"""Python functions as tools."""

from collections.abc import AsyncGenerator, Callable, Iterator, Sequence
from contextlib import aclosing
from functools import cached_property, update_wrapper
from itertools import islice
from types import MethodType
from typing import Any

from msgspec import structs

from plait.engine import Call, Context, Tool
from plait.engine.calls import MAX_RESULT_CHARACTERS
from plait.engine.signature import Signature
from plait.flow.node import Node
from plait.support.errors import Problem, Refused
from plait.support.threads import in_thread, result_of


class Function(Node):
    """A typed function, sync or async, that the program running a flow supplies."""

    kind = "function"
    title = "Function"
    group = "Tools"
    role = "tool"

    function: Callable[..., Any]
    side_effects: bool = True
    ask: bool = False

    def __post_init__(self) -> None:
        update_wrapper(self, self.function, updated=())

    def __get__(self, instance: object, owner: type | None = None) -> "Function":
        """As a decorator in a class, it binds like the method that it replaces."""
        if instance is None:
            return self
        return structs.replace(self, function=MethodType(self.function, instance))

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

    async def _run(self, call: Call) -> Any:
        named = dict(call.arguments)
        placed = [named.pop(name) for name in self.signature.positional]
        result = await result_of(self.function, *placed, **named)
        # A generator's work is still to be done, and it may be endless.
        if isinstance(result, AsyncGenerator):
            return await _first_items(result)
        if isinstance(result, Iterator):
            return await in_thread(list, islice(result, MAX_RESULT_CHARACTERS))
        return result


async def _first_items(generator: AsyncGenerator[Any, None]) -> list[Any]:
    items = []
    async with aclosing(generator):
        async for item in generator:
            items.append(item)
            if len(items) == MAX_RESULT_CHARACTERS:
                break
    return items
