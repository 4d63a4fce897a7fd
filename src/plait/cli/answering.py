"""What `plait approve` and `plait deny` share."""

from typing import Any

from plait.api.stored import find_run
from plait.cli import supplied
from plait.cli.driving import drive
from plait.engine.outcome import Approval, Decision
from plait.support.errors import Problem, Refused


def answer(
    run: str,
    question: str | None,
    decision: Decision,
    *,
    as_json: bool,
    as_events: bool,
    tools: tuple[str, ...],
    **options: Any,
) -> int:
    stored = find_run(run, supplied.functions(tools))
    answers = stored.answers(question, decision)
    if decision.approved:
        chosen = [each for each in stored.result().approvals if each.id in answers]
        if fault := _misfit(decision, chosen):
            raise Refused(Problem(*fault))
    return drive(lambda: stored.start(answers, **options), as_json=as_json, as_events=as_events)


def _misfit(decision: Decision, chosen: list[Approval]) -> tuple[str, str] | None:
    """An option that would be ignored must not look as if it had been applied."""
    if decision.text is not None and [each.kind for each in chosen] != ["review"]:
        return "--text replaces the text of one review.", "Give that review's ID, or leave it out."
    if decision.only is not None and (decision.scope == "call" or not decision.only.strip()):
        return "--only narrows a lasting permission.", "Give it a value, and --for-run or --always."
    for each in chosen:
        if decision.scope not in each.scopes:
            return (
                f"{each.id} cannot be approved for that long.",
                "Approve it alone, with no option.",
            )
        if decision.only is not None and each.narrowing is None:
            return f"{each.id} has no command, folder or host to narrow to.", "Leave out --only."
    if decision.only is not None and len({each.tool for each in chosen}) > 1:
        return "These questions are about different tools.", "With --only, give an ID."
    return None
