"""What a test or a case expects of a run."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from msgspec import Struct

from plait.agents.answers import AnswerShape, Misfit
from plait.engine.events import Event, ToolEnd
from plait.engine.outcome import Reason
from plait.engine.result import Result
from plait.nodes.router import Route
from plait.support.errors import PlaitError, shorten
from plait.support.yaml import Document, Key
from plait.testing.diffs import diff


@dataclass
class ToolsUsed:
    """Listens to a run."""

    called: dict[str, None] = field(default_factory=dict)
    worked: set[str] = field(default_factory=set)

    def __call__(self, event: Event) -> None:
        if type(event) is ToolEnd:
            self.called[event.tool] = None
            if event.error is None:
                self.worked.add(event.tool)


class Expect(Struct, kw_only=True, omit_defaults=True):
    status: Literal["done", "failed", "limit", "waiting"] = "done"
    reason: Reason | None = None
    error: str | None = None
    result: str | None = None
    """The whole result, exactly."""
    equals: str | None = None
    """The whole result, in any letter case and without the space around it."""
    contains: str | list[str] = []
    pattern: str | None = None
    schema: dict[str, Any] | None = None
    tools: list[str] | None = None
    """All the tools that are called, in any order."""
    tool_called: list[str] = []
    """Each of these is called, and works."""

    def check(self, document: Document, at: Key) -> None:
        """Report what could never be tested."""
        try:
            Route(matches=self.pattern or "").fits("")
        except PlaitError as error:
            remedy = "Patterns are RE2, which has no look-around and no back-references."
            document.report((*at, "pattern"), f"The pattern is bad: {error}.", remedy)
        try:
            if self.schema is not None:
                AnswerShape(self.schema)
        except PlaitError as error:
            cause = str(error).replace("output_schema", "The schema")
            document.report((*at, "schema"), cause, "Correct it, or remove it.")

    def unmet(self, result: Result, tools: ToolsUsed) -> list[str]:
        if result.status != self.status:
            why = result.error or result.reason or ""
            if result.approvals:
                asked = result.approvals[0]
                why = f"{asked.tool or asked.node} needs approval."
                why += f" Use --allow {','.join(asked.effects)}." if asked.effects else ""
            return [f"The run ends {result.status}, not {self.status}{': ' if why else '.'}{why}"]
        return [*self._differences(result, tools), *self._faults(result.text, tools)]

    def _differences(self, result: Result, tools: ToolsUsed) -> Iterator[str]:
        pairs: dict[str, tuple[Any, Any]] = {
            "reason": (self.reason, result.reason),
            "error": (self.error, result.error),
            "result": (self.result, result.text),
            "tools": (self.tools and sorted(set(self.tools)), sorted(tools.called)),
        }
        for name, (expected, found) in pairs.items():
            if expected is not None and expected != found:
                lines = diff({name: expected}, {name: found})
                yield f"'{name}' is not as expected (- expected, + now):\n{lines}"

    def _faults(self, text: str, tools: ToolsUsed) -> Iterator[str]:
        parts = [self.contains] if isinstance(self.contains, str) else self.contains
        wanted = [(f"contain '{shorten(each)}'", Route(contains=each)) for each in parts]
        if self.equals is not None:
            wanted.append((f"equal '{shorten(self.equals, 200)}'", Route(equals=self.equals)))
        if self.pattern is not None:
            wanted.append((f"match '{shorten(self.pattern)}'", Route(matches=self.pattern)))
        for wish, route in wanted:
            if not route.fits(text):
                yield f"The result does not {wish}. It is: {shorten(text, 200) or '(empty)'}"
        try:
            if self.schema is not None:
                AnswerShape(self.schema).read(text)
        except Misfit as misfit:
            yield f"The result does not fit the schema: {misfit}"
        for name in self.tool_called:
            if name not in tools.worked:
                fate = "failed each time" if name in tools.called else "was not called"
                yield f"The tool '{shorten(name)}' {fate}."
