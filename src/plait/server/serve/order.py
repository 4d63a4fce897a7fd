"""What a caller asks of a flow, and the run's options that this comes to."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import UNSET, Struct, UnsetType, structs

from plait.api.options import RunOptions, read_options
from plait.engine import Options
from plait.engine.credits import is_metered
from plait.engine.preflight import message_problems, setup_problems
from plait.models.messages import Attachment
from plait.server.serve.callers import Caller
from plait.server.serve.errors import Rejected
from plait.server.serve.shelf import ServedFlow
from plait.support.errors import Problem, Refused


class Order(Struct, kw_only=True):
    """All that a caller may choose about a run. The model, project and permissions are not here."""

    flow: str
    message: str | None = None
    """None is the flow's own."""
    session: str | None = None
    conversation: Sequence[Mapping[str, Any]] = ()
    """Earlier turns, each with a `role` (user or assistant) and `content`."""
    attachments: Sequence[Attachment] = ()
    timezone: str | None = None
    budget: float | None = None
    user: str | UnsetType = UNSET
    """Unset, it is no part of the fingerprint that is stored with an idempotency key."""


def options_for(order: Order, caller: Caller, flow: ServedFlow, granted: Options) -> Options:
    """`granted` holds the operator's `allow` and `project`."""
    given: RunOptions = {
        "account": caller.owner_for(order.user or None),
        "identity": flow.name,
        "session": order.session,
        "conversation": order.conversation,
        "attach": order.attachments,
        "timezone": order.timezone or "UTC",
        "budget": order.budget,
    }
    problems: list[Problem] = []
    message = flow.start.message if order.message is None else order.message
    options = read_options(message, given, problems)
    options.allow, options.project = granted.allow, granted.project
    options.served = True
    if message_problems(flow.bundle, options):
        problems.append(Problem("There is no message.", "Give the run one."))
    if not problems and setup_problems(flow.bundle, options):
        unlimited = structs.replace(options, budget=None, account=None)
        if faults := setup_problems(flow.bundle, unlimited):
            raise Refused(*faults)
        if is_metered(options.account):
            cause = "This flow cannot be paid for with credits: its model has no known price."
            problems.append(Problem(cause, "The server's operator can give it one."))
        else:
            problems.append(Problem("This flow cannot keep to a budget.", "Leave it out."))
    if problems:
        raise Rejected(422, "invalid_request", *problems)
    return options
