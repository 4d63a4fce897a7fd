"""Plays a kept test: the flow as it is now, over the calls in the file."""

from collections.abc import Iterable
from pathlib import Path
from time import perf_counter

from plait.api.driving import block
from plait.api.functions import AnyFunction, by_name
from plait.engine.journal import Step
from plait.engine.options import EDITION, Options
from plait.engine.playback import Asked, Playback
from plait.engine.result import Result
from plait.engine.run import Run
from plait.flow.bundle import Bundle, load_file
from plait.support.errors import Refused
from plait.testing.calls import Call, with_question
from plait.testing.diffs import diff
from plait.testing.expectations import Expect, ToolsUsed
from plait.testing.kept import Kept, read_kept
from plait.testing.requests import RequestView
from plait.testing.tool_settings import changed_settings
from plait.testing.verdict import Verdict

_MOST_CALLS_NAMED = 5


class Flows:
    """Loads each flow once, with the functions that the tests' project supplies."""

    def __init__(self, tools: Iterable[AnyFunction] = ()) -> None:
        self.functions = by_name(tools)
        self._loaded: dict[Path, Bundle] = {}

    def load(self, path: Path, edition: int = EDITION) -> Bundle:
        """Raises `Refused`."""
        if (real := path.resolve()) not in self._loaded:
            self._loaded[real] = load_file(path, self.functions)
        if errors := self._loaded[real].errors_in(edition):
            raise Refused(*errors)
        return self._loaded[real]

    def of(self, test: Path, flow: str, edition: int = EDITION) -> Bundle:
        return self.load(test.parent / flow.replace("\\", "/"), edition)


class Rehearsal(Playback):
    """A playback of a file's calls. When it is not `strict`, they fit whatever is sent."""

    def __init__(self, bundle: Bundle, calls: list[Call], *, strict: bool = True) -> None:
        steps = [call.as_step() for call in calls if not call.unfinished]
        super().__init__("test", {step.key: step for step in steps}, "waiting")
        self.calls = {call.at: call for call in calls}
        self.tools = ToolsUsed()
        self._bundle = bundle
        self._strict = strict
        self._view = RequestView(bundle.graph, self.calls)

    def perform(self, options: Options) -> Result:
        def start() -> Run:
            run = Run(self._bundle, options, playback=self)
            run.listeners.append(self.tools)
            return run

        return block(start)

    def as_made(self, asked: Asked) -> Call:
        call = self.calls.get(asked.key) or Call(at=asked.key, unfinished=True)
        return with_question(call, asked, self._view)

    def fits(self, step: Step, asked: Asked) -> bool:
        return not self._strict or not self._differs(asked)

    def faults(self, result: Result, expect: Expect) -> list[str]:
        strays = [each for each in self.missing if self._differs(each)]
        if first := self.changed or next(iter(strays), None):
            return [self._explain(first)]
        made = {each.key for each in (*self.played, *self.missing)}
        return expect.unmet(result, self.tools) + _unmade([k for k in self.calls if k not in made])

    def _differs(self, asked: Asked) -> bool:
        recorded = self.calls.get(asked.key)
        return recorded is None or recorded.question != self.as_made(asked).question

    def _explain(self, asked: Asked) -> str:
        now = self.as_made(asked).question
        if recorded := self.calls.get(asked.key):
            lines = diff(recorded.question, now)
            return f"{asked.key} now sends something else (- recorded, + now):\n{lines}"
        return f"{asked.key} is a call that was not recorded:\n{diff(None, now)}".rstrip(":\n")


def play(path: Path, flows: Flows | None = None) -> Verdict:
    """Needs no settings, key or project, and has no side effect."""
    began = perf_counter()
    try:
        kept = read_kept(path)
    except Refused as refusal:
        return Verdict(str(path), [str(refusal)], damaged=True)
    try:
        bundle = (flows or Flows()).of(path, kept.flow, kept.plait_test)
        faults = faults_of(kept, bundle, kept.options(bundle, kept.files(path)))
    except Refused as refusal:
        faults = [str(refusal)]
    return Verdict(str(path), faults, perf_counter() - began, dated=kept.plait_test < EDITION)


def faults_of(kept: Kept, bundle: Bundle, options: Options) -> list[str]:
    if kept.calls is None:
        return ["It has no recorded calls yet."]
    rehearsal = Rehearsal(bundle, kept.calls)
    faults = rehearsal.faults(rehearsal.perform(options), kept.expect)
    return changed_settings(kept.tool_settings, bundle.graph) + faults


def _unmade(keys: list[str]) -> list[str]:
    lines = [f"- {key}" for key in keys[:_MOST_CALLS_NAMED]]
    if len(keys) > _MOST_CALLS_NAMED:
        lines.append(f"  … and {len(keys) - _MOST_CALLS_NAMED:,} more")
    return ["\n".join(["The flow no longer makes these recorded calls:", *lines])] if keys else []
