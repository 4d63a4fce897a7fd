"""A run that waits for approval, as AG-UI's interrupts. Their ids hold all that a resume needs."""

import re
from typing import NamedTuple

from plait.engine.outcome import Approval
from plait.models.messages import Json
from plait.server.serve.callers import Caller
from plait.server.serve.protocols.ag_ui.input import Answer, Resumption
from plait.server.serve.protocols.shared import waiting_notice
from plait.server.serve.public import ID_PATTERN, RunView
from plait.server.serve.service import Service

_ANSWER_SCHEMA = {
    "type": "object",
    "properties": {"approved": {"type": "boolean"}, "text": {"type": "string"}},
    "required": ["approved"],
}


class Pause(NamedTuple):
    run: str
    after: str
    """The id of the last event that the caller had."""


def interrupts(view: RunView, after: str) -> list[Json]:
    """Only an approver is shown the questions. Anyone else gets one interrupt, to wait at."""
    prefix = f"{view.run}/{after}/"
    waiting = {"id": prefix, "reason": "awaiting_approver", "message": waiting_notice(view.run)}
    return [_question(prefix, each) for each in view.approvals] or [waiting]


def pause_of(entries: list[Resumption]) -> Pause | None:
    """None if they answer nothing that this server asked."""
    for entry in entries:
        match entry.interrupt_id.split("/", 2):
            case [run, after, _] if re.fullmatch(ID_PATTERN, after):
                return Pause(run, after)
    return None


async def resolve(service: Service, caller: Caller, run: str, entries: list[Resumption]) -> None:
    """A cancelled question is denied; a cancelled wait stops the run. The rest stay open."""
    for entry in entries:
        view, question = await service.wait(caller, run), entry.interrupt_id.split("/", 2)[-1]
        answer = Answer(False) if entry.status == "cancelled" else entry.payload
        if not question and entry.status == "cancelled":
            await service.stop(caller, run)
        elif answer and any(each.id == question for each in view.approvals):
            await service.answer(caller, run, question, answer.approved, answer.text)


def _question(prefix: str, approval: Approval) -> Json:
    return {
        "id": prefix + approval.id,
        "reason": approval.kind,
        "message": f"Allow the tool '{approval.tool}'?" if approval.tool else "Approve this text?",
        "responseSchema": _ANSWER_SCHEMA,
        "metadata": {"approval": approval},
    }
