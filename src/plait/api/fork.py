"""A new run that reuses part of an earlier one."""

from dataclasses import dataclass
from functools import partial
from typing import Unpack

from msgspec import structs

from plait.api.driving import block
from plait.api.options import ResumeOptions, widen
from plait.api.tracing import traced
from plait.engine import Options
from plait.engine.journal import Step
from plait.engine.preflight import setup_problems
from plait.engine.result import Result
from plait.engine.run import Run
from plait.flow.bundle import Bundle
from plait.support.errors import Problem, Refused


@dataclass
class ForkPlan:
    changed: list[str]
    """Nodes before the fork's that have been edited since, and so run again too."""
    _bundle: Bundle
    _options: Options
    _steps: list[Step]

    def start(self, **given: Unpack[ResumeOptions]) -> Run:
        """Begin on the running loop. Raises `Refused`."""
        options = structs.replace(self._options)
        problems: list[Problem] = []
        widen(options, given, problems)
        if problems := problems + setup_problems(self._bundle, options):
            raise Refused(*problems)
        return traced(Run(self._bundle, options, inherited=self._steps, asker=given.get("ask")))

    def run(self, **given: Unpack[ResumeOptions]) -> Result:
        return block(partial(self.start, **given))
