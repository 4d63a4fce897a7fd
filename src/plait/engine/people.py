"""Asks a person. The answer is a step, and waiting for it cancels nothing."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import Struct

from plait.engine.events import ApprovalAnswer, ApprovalRequest
from plait.engine.journal import fingerprint
from plait.engine.outcome import Approval, Decision
from plait.engine.permits import Permits
from plait.store.grants import Permit
from plait.support.errors import PlaitError
from plait.support.threads import result_of

if TYPE_CHECKING:
    from plait.engine.context import Context
    from plait.engine.run import Run

Answer = Decision | bool | None
Asker = Callable[[Approval], Awaitable[Answer] | Answer]
"""Puts a question to someone who is present. None leaves it waiting.

It is cancelled if the question is settled meanwhile, as by a lasting approval of another call.
"""


class _Question(Struct):
    approval: Approval
    wanted: Permit | None
    answer: asyncio.Future[Decision]
    asking: asyncio.Task[None] | None = None
    paused: bool = False
    """Its branch does not count as active."""


class People:
    def __init__(self, run: "Run", asker: Asker | None, answers: dict[str, Decision]) -> None:
        self._run = run
        self.asker = asker
        self._answers = answers
        self._open: dict[str, _Question] = {}

    @cached_property
    def permits(self) -> Permits:
        return Permits(self._run)

    @property
    def waiting(self) -> list[Approval]:
        return [each.approval for each in self._open.values() if not each.answer.done()]

    def answer(self, approval_id: str, decision: Decision) -> bool:
        """Answer while the run is under way. False if no such question is waiting."""
        question = self._open.get(approval_id)
        if question is None or question.answer.done() or self._run.ending:
            return False
        self._extend(question.wanted, decision, but=question)
        self._settle(question, decision)
        return True

    def bring(self, approval_id: str, decision: Decision) -> None:
        """Answer a question that is waiting, or that this resume has yet to reach again."""
        if not self.answer(approval_id, decision):
            self._answers[approval_id] = decision

    def has_denied(self, ctx: "Context", key: str, tool: str, arguments: object) -> bool:
        """Whether this resume brings a denial of the call, which no permission may override."""
        decision = self._answers and self._answers.get(_id(ctx, key, tool, arguments))
        return isinstance(decision, Decision) and not decision.approved

    async def ask(
        self, ctx: "Context", key: str, approval: Approval, wanted: Permit | None = None
    ) -> Decision:
        """`wanted` describes a call that a lasting approval may cover."""
        approval.id = _id(ctx, key, approval.tool, approval.arguments)
        approval.node, approval.path = ctx.name, ctx.path

        async def decide() -> Decision:
            if decision := self._brought(approval):
                self._extend(wanted, decision)
            elif wanted and self.permits.cover(wanted):
                return Decision(True)
            else:
                ctx.emit(ApprovalRequest(approval))
                decision = await self._wait(approval, wanted)
            ctx.emit(ApprovalAnswer(approval.id, decision.approved))
            return decision

        given = (approval.tool, approval.arguments, approval.basis)
        return await ctx.step(key, decide, Decision, given)

    def _brought(self, approval: Approval) -> Decision | None:
        """The answer that this resume brings, unless it approves what has changed since."""
        decision = self._answers.pop(approval.id, None)
        if decision and decision.approved and self._shown.get(approval.id) != approval.basis:
            return None
        return decision

    @cached_property
    def _shown(self) -> dict[str, str | None]:
        events = self._run.journal.history.events
        return {e.approval.id: e.approval.basis for e in events if type(e) is ApprovalRequest}

    def _extend(
        self, wanted: Permit | None, decision: Decision, but: _Question | None = None
    ) -> None:
        """Keep a lasting approval, and let the waiting calls that it covers go."""
        if wanted and decision.approved and decision.scope != "call":
            self.permits.add(wanted, decision)
            for other in self._open.values():
                if other is not but and other.wanted and self.permits.cover(other.wanted):
                    self._settle(other, Decision(True))

    async def _wait(self, approval: Approval, wanted: Permit | None) -> Decision:
        question = _Question(approval, wanted, asyncio.get_running_loop().create_future())
        self._open[approval.id] = question
        if self.asker:
            question.asking = asyncio.create_task(self._put(question, self.asker))
        else:
            self._pause(question)
        try:
            return await question.answer
        finally:
            del self._open[approval.id]
            self._release(question)
            if question.asking:  # It may have a screen to tidy before the run ends.
                await asyncio.wait([question.asking])

    async def _put(self, question: _Question, asker: Asker) -> None:
        try:
            answer = await result_of(asker, question.approval)
            if isinstance(answer, Decision | bool):
                decision = Decision(answer) if isinstance(answer, bool) else answer
                self.answer(question.approval.id, decision)
            elif answer is not None:
                given = type(answer).__name__
                raise PlaitError(f"`ask` must return True, False, a Decision or None, not {given}.")
            elif not question.answer.done():
                self._pause(question)
        except Exception as error:
            if not question.answer.done():
                question.answer.set_exception(error)

    def _pause(self, question: _Question) -> None:
        question.paused = True
        self._run.branch_paused()

    def _settle(self, question: _Question, decision: Decision) -> None:
        if not question.answer.done():
            question.answer.set_result(decision)
            self._release(question)

    def _release(self, question: _Question) -> None:
        if question.asking:
            question.asking.cancel()
        if question.paused:
            question.paused = False
            self._run.active += 1


def _id(ctx: "Context", key: str, tool: str | None, arguments: object) -> str:
    # Twelve digits keep apart the questions of a map over thousands of items.
    return fingerprint((ctx.path, key, tool, arguments))[:12]
