"""Python functions that a program lends to a flow."""

from collections.abc import Callable, Iterable
from typing import Any, ParamSpec, TypedDict, TypeVar, Unpack, overload

from plait.support.errors import Problem, Refused
from plait.tools.function import Function

P = ParamSpec("P")
R = TypeVar("R")
AnyFunction = Callable[..., Any]


class _Settings(TypedDict, total=False):
    name: str
    description: str
    side_effects: bool
    ask: bool


@overload
def tool(function: Callable[P, R], /, **settings: Unpack[_Settings]) -> Callable[P, R]: ...
@overload
def tool(**settings: Unpack[_Settings]) -> Callable[[Callable[P, R]], Callable[P, R]]: ...
def tool(function: AnyFunction | None = None, /, **settings: Unpack[_Settings]) -> Any:
    """Give a function's tool other than the default settings.

    With `side_effects=False`, a call that a crash cut short is run again without asking.
    """

    def wrap(function: AnyFunction) -> Function:
        return Function(function, **settings)

    return wrap(function) if function else wrap


def lend(functions: dict[str, Function], function: AnyFunction) -> str:
    """Add `function` to `functions`, and return the name that a flow knows it by."""
    node = function if isinstance(function, Function) else Function(function)
    name = node.tool.spec.name
    if functions.setdefault(name, node).function != node.function:
        remedy = "Name one of them with plait.tool(function, name=…)."
        raise Refused(Problem(f"Two different functions are called '{name}'.", remedy))
    return name


def by_name(given: Iterable[AnyFunction]) -> dict[str, Function]:
    functions: dict[str, Function] = {}
    for function in given:
        lend(functions, function)
    return functions
