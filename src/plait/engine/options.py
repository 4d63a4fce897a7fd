"""What the person who runs a flow chooses. The journal keeps it for a resume."""

from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from msgspec import Struct

from plait.flow.node import Effect
from plait.models.messages import Attachment, Message
from plait.models.model import Lane

EDITION = 2
"""Of the rules for all that is not a step, such as how a template inserts text.

A resume, fork, replay or kept test works that out again, and must get what its steps were given.
So when a release changes such a rule, it raises this number, and recordings keep their own.
"""


class SparkOrder(Struct):
    """What makes a run a spark."""

    parent: str
    """The run that started it."""
    agent: str
    """The one node that it runs."""
    max_turns: int
    inherit_tools: bool
    id: str = ""
    """Its place among its character's sparks."""
    max_concurrent: int = 3
    """It needs one of that many places again if it is resumed."""


class Options(Struct, kw_only=True, omit_defaults=True):
    edition: int = 1
    """The `EDITION` in which the run began."""
    message: str = ""
    model: str | None = None
    """Overrides every agent's model."""
    lane: Lane = "in-process"
    session: str | None = None
    account: str | None = None
    identity: str | None = None
    """The name that the flow's history, memories and limits belong to, in place of its path."""
    served: bool = False
    """It is for a caller, who gets neither the operator's grants nor a middle node's text."""
    conversation: tuple[Message, ...] = ()
    """Earlier turns that the caller brings, as history for the agents wired to the input."""
    spark: SparkOrder | None = None
    project: str | None = None
    allow: frozenset[Effect] = frozenset()
    budget: float | None = None
    timezone: str = "UTC"
    attachments: tuple[Attachment, ...] = ()
    forked_from: str | None = None
    started: float = 0
    """The time that agents are told. It is read once, so that prompt caches and resumes hold."""

    @property
    def now(self) -> datetime:
        return datetime.fromtimestamp(self.started, ZoneInfo(self.timezone))

    @property
    def payer(self) -> str | None:
        """Whose credits pay. A fork is the operator's own trial, whoever's run it began as."""
        return None if self.forked_from else self.account

    @property
    def project_path(self) -> Path | None:
        return Path(self.project) if self.project else None
