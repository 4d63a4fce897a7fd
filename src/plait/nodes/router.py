"""Sends its input down one of several wires."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Annotated, Any
from unicodedata import normalize

from msgspec import Struct

from plait.engine import Context, Inputs, Output
from plait.engine.data import as_text
from plait.flow.check import Check
from plait.flow.node import Node, setting
from plait.flow.ports import ANY_IN, ERROR_OUT, OutPort
from plait.flow.wires import NAME
from plait.support.errors import PlaitError, shorten
from plait.support.jsontext import MISSING, NotJson, pick, read_json

_FIELD = setting("Test this field of a JSON input, such as `ticket.kind`, not the whole text.")


def _folded(text: str) -> str:
    """`é` may be typed as one character or as two."""
    return normalize("NFC", text).casefold()


class Route(Struct, omit_defaults=True, forbid_unknown_fields=True):
    contains: Annotated[str | None, setting("Text that occurs in it, in any letter case.")] = None
    equals: Annotated[str | None, setting("All of it, in any letter case.")] = None
    matches: Annotated[str | None, setting("An RE2 pattern that is found in it.")] = None
    field: Annotated[str | None, _FIELD] = None

    def fits(self, text: str, fold: Callable[[str], str] = _folded) -> bool:
        if self.contains is not None:
            return fold(self.contains) in fold(text)
        if self.equals is not None:
            return fold(self.equals.strip()) == fold(text.strip())
        return _compile(self.matches or "").search(text.strip()) is not None


class Router(Node):
    """Sends its input out by the first route that fits, or else by `otherwise`."""

    kind = "router"
    title = "Router"
    group = "Arrange"
    icon = "git-branch"
    inputs = (ANY_IN,)
    outputs = (OutPort("otherwise", "The input, when no route fits."), ERROR_OUT)

    routes: Annotated[dict[str, Route], setting("Each port's name, with its test.")] = {}
    field: Annotated[str | None, _FIELD] = None

    def out_ports(self) -> Sequence[OutPort]:
        routes = [OutPort(name, "The input, when this route fits.") for name in self.routes]
        return [*routes, *self.outputs]

    def default_port(self) -> None:
        return None

    def check(self, check: Check) -> None:
        if not self.routes:
            check.error("The router has no routes.", "Add one to 'routes': a name and a test.")
        for name, route in self.routes.items():
            if fault := _fault(name, route):
                check.error(*fault, "routes", name)
            elif (check.node_id, name) not in check.graph.wired_ports:
                cause = f"The route '{name}' leads nowhere, so what takes it goes no further."
                check.warn(cause, f"Wire '{check.node_id}.{name}' to a node.", "routes", name)

    async def run(self, ctx: Context, inputs: Inputs) -> Output:
        text = inputs.text
        fold = _folded if ctx.run.options.edition >= 2 else str.casefold
        port = next(self._fitting(text, fold), None)
        if port is None and not ctx.wired("otherwise"):
            raise PlaitError(
                f"No route fits '{shorten(text)}'. Add a route, or wire '{ctx.node_id}.otherwise'."
            )
        return Output(text, {port or "otherwise": text}, attachments=inputs.attachments)

    def _fitting(self, text: str, fold: Callable[[str], str]) -> Iterator[str]:
        data = None
        if self.field or any(route.field for route in self.routes.values()):
            with suppress(NotJson):
                data = read_json(text)
        for name, route in self.routes.items():
            field = route.field or self.field
            tested = _spellings(pick(data, field)) if field else [text]
            if any(route.fits(each, fold) for each in tested):
                yield name


def _spellings(value: Any) -> list[str]:
    """A field's value as text. `2.0` is also `2`."""
    if isinstance(value, float) and value.is_integer():
        return [str(int(value)), as_text(value)]
    return [] if value is MISSING else [as_text(value)]


def _fault(name: str, route: Route) -> tuple[str, str] | None:
    if not NAME.fullmatch(name) or name in ("otherwise", "error", "text"):
        remedy = "Use letters, digits, _ and -; 'otherwise', 'error' and 'text' are taken."
        return f"'{shorten(name)}' cannot be a route's name.", remedy
    if [route.contains, route.equals, route.matches].count(None) != 2:
        return f"The route '{name}' needs exactly one test.", "Give contains, equals or matches."
    if route.matches is not None:
        try:
            _compile(route.matches)
        except PlaitError as error:
            remedy = "Patterns are RE2, which has no look-around and no back-references."
            return f"The pattern of '{name}' is bad: {error}.", remedy
    return None


@lru_cache(maxsize=256)
def _compile(pattern: str) -> Any:
    """RE2 matches in linear time, so no pattern can hang a run."""
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        raise PlaitError(shorten(error.args[0].decode(errors="replace"), 120)) from None
