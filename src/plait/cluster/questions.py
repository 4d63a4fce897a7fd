"""A run's open questions as its journal tells them, with the answers that the store holds."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct

from plait.engine.events import ApprovalAnswer, ApprovalRequest, Event, RunEnd
from plait.engine.outcome import Approval, Decision
from plait.store import orders
from plait.store.database import Database


class Question(Struct):
    approval: Approval
    asked: int
    """The `seq` at which it was first asked. A resume asks again, and an answer still counts."""
    decision: Decision | None = None


def open_questions(db: Database, run_id: str, events: Sequence[Event]) -> list[Question]:
    found: dict[str, Question] = {}
    for event in events:
        if type(event) is ApprovalRequest:
            known = found.get(event.approval.id)
            if known is None or known.approval.basis != event.approval.basis:
                found[event.approval.id] = Question(event.approval, event.seq)
        elif type(event) is ApprovalAnswer:
            found.pop(event.id, None)
        elif type(event) is RunEnd:
            found = {each.id: found[each.id] for each in event.approvals if each.id in found}
    answers = orders.answers(db, run_id) if found else {}
    for question in found.values():
        if decision := answers.get(question.asked):
            question.decision = msgspec.json.decode(decision, type=Decision)
    return list(found.values())


def decisions(db: Database, run_id: str, events: Sequence[Event]) -> dict[str, Decision]:
    """The answers that the run has not had yet."""
    return {q.approval.id: q.decision for q in open_questions(db, run_id, events) if q.decision}
