"""Evaluates cases against real models. Each is an ordinary run, which `plait show` can open."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

from plait.api.driving import Starter, finish
from plait.api.launch import examine, launch
from plait.api.options import RunOptions
from plait.engine.events import Event, LegEnd
from plait.engine.result import Result
from plait.engine.run import Run
from plait.flow.bundle import Bundle
from plait.store.owners import scratch_account
from plait.support.errors import Problem, Refused, shorten
from plait.support.money import money
from plait.testing.cases import Case, read_cases
from plait.testing.expectations import ToolsUsed
from plait.testing.judge import exhibit, judge_by, objections
from plait.testing.offline import Flows
from plait.testing.verdict import Verdict


@dataclass
class Trial:
    file: Path
    name: str
    case: Case
    bundle: Bundle
    model: str | None


def trials_in(
    path: Path, flows: Flows, flow: Path | None, models: Sequence[str | None]
) -> list[Trial]:
    """Each case on each model. `flow` replaces the file's own. Raises `Refused`."""
    found = read_cases(path)
    if not (flow or found.flow):
        raise Refused(Problem("The cases name no flow.", "Add --flow FILE.", file=str(path)))
    bundle = flows.load(flow) if flow else flows.of(path, found.flow or "")
    return [
        Trial(path, case.name or f"{number}. {shorten(case.message, 50)}", case, bundle, model)
        for number, case in enumerate(found.cases, 1)
        for model in models
    ]


@dataclass
class _Meter:
    """What one trial spends."""

    allowance: float | None
    spent: float = 0
    unpriced: str | None = None
    """A model whose cost is unknown."""
    lost: float = 0
    """What attempts that broke off may have been billed."""

    def listen(self, event: Event) -> None:
        if type(event) is LegEnd:
            self.spent += event.usage.cost_usd or 0
            self.unpriced = event.model if event.usage.cost_usd is None else self.unpriced

    @property
    def left(self) -> float | None:
        return None if self.allowance is None else max(self.allowance - self.spent - self.lost, 0)

    async def run(self, start: Starter, *listeners: Callable[[Event], None]) -> Result:
        started: list[Run] = []

        def begin() -> Run:
            started.append(run := start())
            run.listeners += [self.listen, *listeners]
            return run

        result = await finish(begin)
        self.lost += sum(
            run.budget.set_aside + run.budget.forfeited for run in started if run.budget
        )
        return result


@dataclass
class Evaluation:
    trials: list[Trial]
    given: RunOptions = field(default_factory=RunOptions)
    """For every run, except that `budget` is for all of them together, with the judge."""
    judge: str | None = None
    concurrency: int = 8

    def check(self) -> None:
        """Raises `Refused` with all that can be known before any money is spent."""
        problems: list[Problem] = []
        for bundle, model in dict.fromkeys((trial.bundle, trial.model) for trial in self.trials):
            problems += examine(bundle, self.given | RunOptions(model=model)).errors
        if any(trial.case.rubric for trial in self.trials):
            report = judge_by("").check(model=self.judge, budget=self.given.get("budget"))
            problems += report.errors
        if problems:
            raise Refused(*dict.fromkeys(problems))

    async def run(self, tell: Callable[[Verdict], object]) -> list[Verdict]:
        """The verdicts in the trials' order. `tell` hears each as it comes."""
        verdicts: list[Any] = [None] * len(self.trials)
        waiting = list(enumerate(self.trials))[::-1]
        idle, free = min(self.concurrency, len(waiting)), self.given.get("budget")

        async def work() -> None:
            nonlocal idle, free
            while waiting:
                # A trial holds its share until it ends, so together they never pass the budget.
                meter = _Meter(None if free is None else free / min(idle, len(waiting)))
                free = None if free is None else max(free - (meter.allowance or 0), 0)
                idle -= 1
                place, trial = waiting.pop()
                verdicts[place] = await self._try(trial, meter)
                idle += 1
                if free is not None:
                    free += meter.left or 0
                tell(verdicts[place])

        await asyncio.gather(*(work() for _ in range(idle)))
        return verdicts

    async def _try(self, trial: Trial, meter: _Meter) -> Verdict:
        case, tools, began = trial.case, ToolsUsed(), perf_counter()
        given = self.given | RunOptions(
            model=trial.model, budget=meter.left, account=scratch_account()
        )
        result = await meter.run(lambda: launch(trial.bundle, case.message, given), tools)
        faults = case.unmet(result, tools) + _overspent(case, meter)
        verdict = Verdict(str(trial.file), faults, perf_counter() - began, case=trial.name)
        verdict.model, verdict.run, verdict.usage = trial.model, result.run, result.usage
        if case.rubric and not faults:
            judge, message = judge_by(case.rubric), exhibit(case.message, result.text)
            start = partial(judge.start, message, model=self.judge, budget=meter.left)
            grading = await meter.run(start)
            verdict.faults, verdict.judging = objections(grading), grading.usage
        return verdict


def _overspent(case: Case, meter: _Meter) -> list[str]:
    if case.max_cost is None:
        return []
    if meter.unpriced:
        return [f"Its cost is unknown. Give '{meter.unpriced}' a 'price' in models.yaml."]
    spent = round(meter.spent, 12)
    return (
        [f"It cost {money(spent)}, over {money(case.max_cost)}."] if spent > case.max_cost else []
    )
