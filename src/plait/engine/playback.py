"""Runs a flow over a recording alone: no model is called, no tool runs, nothing is stored."""

import asyncio
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec
from msgspec import Struct

from plait.engine.budget import Exhausted
from plait.engine.journal import Step, fingerprint
from plait.engine.outcome import Reason, Status
from plait.support.errors import PlaitError, describe
from plait.support.secrets import redact

if TYPE_CHECKING:
    from plait.engine.run import Run

T = TypeVar("T")

RAISED = "!raised"
"""Ends the key under which a step's failure is recorded."""


class Raised(Struct, omit_defaults=True):
    error: str = ""
    limit: Reason | None = None

    @classmethod
    def of(cls, error: Exception) -> "Raised":
        if isinstance(error, Exhausted):
            return cls(limit=error.reason)
        return cls(redact(describe(error)))


class Asked(Struct):
    """A step that the flow came to."""

    key: str
    kind: Any
    """The type of its result."""
    given: Any
    step: Step | None
    """What the recording holds for it."""


@dataclass
class Playback:
    run_id: str
    steps: dict[str, Step]
    cut_short: Status | None = None
    """How the recorded run ended, if that left some of its steps unfinished."""
    played: list[Asked] = field(default_factory=list)
    missing: list[Asked] = field(default_factory=list)
    changed: Asked | None = None
    """The step that was given something else than when it was recorded."""
    _failing: list[asyncio.Future[None]] = field(default_factory=list)

    def find(self, key: str) -> Step | None:
        step = self.steps.get(key)
        finished = step and step.state in ("done", "inherited")
        return step if finished else self.steps.get(key + RAISED)

    def fits(self, step: Step, asked: Asked) -> bool:
        return step.fingerprint == fingerprint(asked.given)

    async def play(self, run: "Run", key: str, kind: type[T], given: Any) -> T:
        step = self.find(key)
        asked = Asked(key, kind, msgspec.to_builtins(given), step)
        while step is None or not self.fits(step, asked):
            if step is None:  # A sibling's failure may have cancelled it then, and will again.
                self.missing.append(asked)
            else:
                self.changed = self.changed or asked
                run.cut_short("failed", f"The step {key} is given something new.")
            await _park(run, asyncio.get_running_loop().create_future())
        self.played.append(asked)
        if not step.key.endswith(RAISED):
            return msgspec.json.decode(step.result, type=kind)
        # A failure comes last, so that the branches that it cancels get as far as they did.
        self._failing.append(turn := asyncio.get_running_loop().create_future())
        await _park(run, turn)
        raised = msgspec.json.decode(step.result, type=Raised)
        raise Exhausted(raised.limit) if raised.limit else PlaitError(raised.error)

    def all_parked(self, run: "Run") -> None:
        self._failing = [turn for turn in self._failing if not turn.done()]
        if self._failing:
            run.active += 1
            self._failing[0].set_result(None)
        elif self.cut_short:
            run.cut_short(self.cut_short)
        else:
            run.cut_short("failed", f"The recording has no step {self.missing[0].key}.")


async def _park(run: "Run", turn: asyncio.Future[None]) -> None:
    run.branch_paused()
    try:
        await turn
    finally:
        run.active += turn.cancelled()
