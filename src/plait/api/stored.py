"""A run in the store: read it, or go on with it."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Unpack

import msgspec

from plait.api.driving import block, finish
from plait.api.functions import AnyFunction, by_name
from plait.api.options import ResumeOptions, widen
from plait.engine import Options
from plait.engine.events import Event
from plait.engine.journal import History
from plait.engine.outcome import Decision
from plait.engine.preflight import setup_problems
from plait.engine.result import Result
from plait.engine.run import Run
from plait.flow.bundle import Bundle, Sources, load_sources
from plait.store import runs
from plait.store.database import database
from plait.support.errors import Problem, Refused, shorten, suggest

Answers = Mapping[str, Decision]


def find_run(run: str, tools: Iterable[AnyFunction] = ()) -> "StoredRun":
    """The run with this id, or this start of an id. `tools` are the functions that it used."""
    return StoredRun(runs.find_run(database(), run).run, tools)


class StoredRun:
    def __init__(self, run_id: str, tools: Iterable[AnyFunction] = ()) -> None:
        self.id = run_id
        self._functions = by_name(tools)

    def summary(self) -> runs.RunSummary:
        return runs.find_run(database(), self.id)

    def events(self) -> list[Event]:
        """As the journal has them: the deltas of a reply are joined."""
        return History.read(database(), self.id).events

    def result(self) -> Result:
        result = Result.of(self.events())
        result.run = self.id
        if self.summary().status == "interrupted":
            result.status = "interrupted"
        return result

    def beginnings(self) -> tuple[Bundle, Options]:
        """The flow as it was, and the run's options."""
        sources, options = runs.beginnings(database(), self.id)
        bundle = load_sources(msgspec.json.decode(sources, type=Sources), self._functions)
        return bundle, msgspec.json.decode(options, type=Options)

    def start(self, answers: Answers | None = None, **given: Unpack[ResumeOptions]) -> Run:
        """Go on with the run on the running loop. Raises `Refused`."""
        bundle, options = self.beginnings()
        problems = list(bundle.errors)
        widen(options, given, problems)
        if problems := problems + setup_problems(bundle, options):
            raise Refused(*problems)
        return Run(bundle, options, resuming=self.id, asker=given.get("ask"), answers=answers)

    def resume(self, answers: Answers | None = None, **given: Unpack[ResumeOptions]) -> Result:
        """Go on to the end, repeating no finished model call or tool call."""
        return block(partial(self.start, answers, **given))

    async def aresume(
        self, answers: Answers | None = None, **given: Unpack[ResumeOptions]
    ) -> Result:
        return await finish(partial(self.start, answers, **given))

    def approve(self, approval: str | None = None, text: str | None = None) -> Result:
        """Approve one waiting question, or all, and go on. `text` replaces a reviewed text."""
        return self.resume(self.answers(approval, Decision(True, text)))

    def deny(self, approval: str | None = None, reason: str | None = None) -> Result:
        return self.resume(self.answers(approval, Decision(False, reason)))

    def answers(self, approval: str | None, decision: Decision) -> Answers:
        """`decision` for one waiting question, or for all. Raises `Refused` if there is none."""
        result = self.result()
        waiting = [each.id for each in result.approvals] if result.status == "waiting" else []
        if not waiting:
            cause = f"Run {self.id} is not waiting for an answer: its status is {result.status}."
            raise Refused(Problem(cause, f"`plait show {self.id}` shows where it stands."))
        if approval is not None and approval not in waiting:
            cause = f"No question '{shorten(approval)}' is waiting."
            raise Refused(Problem(cause, suggest(approval, waiting)))
        return dict.fromkeys([approval] if approval else waiting, decision)
