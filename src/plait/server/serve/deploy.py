"""What must hold of a flow before it is served."""

from base64 import b64decode

from plait.api.launch import Report, examine
from plait.api.options import RunOptions
from plait.flow.bundle import Bundle
from plait.flow.check import Check
from plait.nodes.start import start_of
from plait.support.credentials import SECRET_REFERENCE, look_up
from plait.support.errors import Problem, Refused

_SHORTEST_SECRET_BYTES = 16


def examine_for_serving(bundle: Bundle, given: RunOptions) -> Report:
    """All that `examine` reports, and what would keep the flow's triggers from working."""
    report, start = examine(bundle, given), start_of(bundle.graph)
    check = Check(bundle.graph, bundle.graph.start or "", report.errors)
    if start.schedule and not start.message.strip():
        check.error("A scheduled run has no message.", "Set 'message' on this node.", "schedule")
    if SECRET_REFERENCE.fullmatch(start.webhook):
        try:
            signing_key(start.webhook)
        except Refused as refusal:
            for problem in refusal.problems:
                check.error(problem.message, problem.remedy, "webhook")
    return report


def signing_key(reference: str) -> bytes:
    """The bytes that a webhook's secret stands for. Standard Webhooks writes them in base64."""
    encoded = look_up(reference).removeprefix("whsec_")
    try:
        key = b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
    except ValueError:
        key = b""
    if len(key) < _SHORTEST_SECRET_BYTES:
        cause = (
            f"The secret in {reference} is not base64 of {_SHORTEST_SECRET_BYTES} bytes or more."
        )
        raise Refused(Problem(cause, "Make one with `openssl rand -base64 32`."))
    return key
