"""Asks a person. The answer is a step, and waiting for it cancels nothing."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from plait.engine.events import ApprovalAnswer, ApprovalRequest
from plait.engine.journal import fingerprint
from plait.engine.outcome import Approval, Decision

if TYPE_CHECKING:
    from plait.engine.context import Context
    from plait.engine.run import Run

Asker = Callable[[Approval], Awaitable[Decision | None]]
"""Puts a question to someone who is present. None leaves it waiting."""


class People:
    def __init__(self, run: "Run", asker: Asker | None, answers: dict[str, Decision]) -> None:
        self._run = run
        self._asker = asker
        self._answers = answers
        self._waiting: dict[str, tuple[Approval, asyncio.Future[Decision]]] = {}

    @property
    def waiting(self) -> list[Approval]:
        return [approval for approval, answer in self._waiting.values() if not answer.done()]

    def answer(self, approval_id: str, decision: Decision) -> bool:
        """Answer while the run is under way. False if no such question is waiting."""
        _, answer = self._waiting.get(approval_id, (None, None))
        if answer is None or answer.done() or self._run.ending:
            return False
        self._run.active += 1
        answer.set_result(decision)
        return True

    async def ask(self, ctx: "Context", key: str, approval: Approval) -> Decision:
        given = (approval.tool, approval.arguments)
        approval.id = fingerprint((ctx.path, key, given))[:8]
        approval.node, approval.path = ctx.name, ctx.path

        async def decide() -> Decision:
            decision = self._answers.pop(approval.id, None)
            if decision is None:
                ctx.emit(ApprovalRequest(approval))
                decision = await self._asker(approval) if self._asker else None
            decision = decision or await self._wait(approval)
            ctx.emit(ApprovalAnswer(approval.id, decision.approved))
            return decision

        return await ctx.step(key, decide, Decision, given)

    async def _wait(self, approval: Approval) -> Decision:
        answer: asyncio.Future[Decision] = asyncio.get_running_loop().create_future()
        self._waiting[approval.id] = approval, answer
        self._run.branch_paused()
        try:
            return await answer
        finally:
            del self._waiting[approval.id]
            if answer.cancelled():
                self._run.active += 1
