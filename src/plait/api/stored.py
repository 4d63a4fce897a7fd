"""A run in the store: read it, or go on with it."""

import time
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Unpack

import msgspec

from plait.api.driving import block, finish
from plait.api.fork import ForkPlan
from plait.api.functions import AnyFunction, by_name
from plait.api.options import ResumeOptions, widen
from plait.api.tracing import traced
from plait.engine import Options
from plait.engine.events import Event
from plait.engine.fork import inheritance
from plait.engine.journal import History
from plait.engine.outcome import Decision, Status
from plait.engine.playback import Playback
from plait.engine.preflight import setup_problems
from plait.engine.result import Result
from plait.engine.run import Run
from plait.flow.bundle import Bundle, Sources, load_file, load_sources
from plait.store import runs
from plait.store.database import database
from plait.store.stops import request_stop, withdraw_stop
from plait.support.errors import PlaitError, Problem, Refused, shorten, suggest

Answers = Mapping[str, Decision]

_STOP_PATIENCE_SECONDS = 10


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
        chosen = msgspec.json.decode(options, type=Options)
        bundle.errors = bundle.errors_in(chosen.edition)
        if (path := self.summary().path) != bundle.sources.path:  # The flow has been renamed.
            chosen.identity = chosen.identity or path
        return bundle, chosen

    def start(self, answers: Answers | None = None, **given: Unpack[ResumeOptions]) -> Run:
        """Go on with the run on the running loop. Raises `Refused`."""
        bundle, options = self.beginnings()
        problems = list(bundle.errors)
        widen(options, given, problems)
        if problems := problems + setup_problems(bundle, options):
            raise Refused(*problems)
        asker = given.get("ask")
        resume = partial(Run, bundle, options, resuming=self.id, asker=asker, answers=answers)
        if options.spark and not options.forked_from:
            from plait.tools.spark import resume_spark

            return traced(resume_spark(options.spark, resume))
        return traced(resume())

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

    def stop(self) -> Result:
        """Have the process that drives the run stop it, and wait for that."""
        if (status := self.summary().status) != "running":
            cause = f"Run {self.id} is not running: its status is {status}."
            answer = f"Leave it, or answer no with `plait deny {self.id}`."
            remedy = answer if status == "waiting" else "There is nothing to stop."
            raise Refused(Problem(cause, remedy))
        request_stop(database(), self.id)
        deadline = time.monotonic() + _STOP_PATIENCE_SECONDS
        while self.summary().status == "running":
            if time.monotonic() > deadline:
                raise PlaitError(f"Run {self.id} will stop as soon as its process responds.")
            time.sleep(0.01)
        withdraw_stop(database(), self.id)
        return self.result()

    def recording(self) -> Playback:
        status = self._status_at_rest()
        steps = History.read(database(), self.id).steps
        cut_short: dict[str, Status] = {
            "waiting": "waiting",
            "stopped": "stopped",
            "interrupted": "stopped",
        }
        return Playback(self.id, steps, cut_short.get(status))

    def start_replay(self, playback: Playback | None = None) -> Run:
        bundle, options = self.beginnings()
        if bundle.errors:
            raise Refused(*bundle.errors)
        return Run(bundle, options, playback=playback or self.recording())

    def replay(self) -> Result:
        """Play the run again from its journal. It calls no model, runs no tool, stores nothing."""
        return block(self.start_replay)

    def plan_fork(self, node: str) -> ForkPlan:
        """A new run of the flow file as it is now, which reuses all before `node`."""
        self._status_at_rest()
        before, options = self.beginnings()
        path = self.summary().path
        bundle = load_file(Path(path), self._functions) if path else before
        if errors := bundle.errors_in(options.edition):
            raise Refused(*errors)
        kept = inheritance(History.read(database(), self.id), before.graph, bundle.graph, node)
        options.forked_from = self.id
        return ForkPlan(kept.changed, bundle, options, kept.steps)

    def fork(self, node: str, **given: Unpack[ResumeOptions]) -> Result:
        return self.plan_fork(node).run(**given)

    def _status_at_rest(self) -> str:
        if (status := self.summary().status) == "running":
            cause = f"Run {self.id} is being driven by another process."
            raise Refused(Problem(cause, f"Wait for it to end, or `plait stop {self.id}`."))
        return status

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
