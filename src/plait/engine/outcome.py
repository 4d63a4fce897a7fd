"""How nodes and runs end."""

from typing import Literal

from msgspec import Struct

from plait.store.grants import Subject
from plait.support.errors import PlaitError

Status = Literal["done", "failed", "refused", "limit", "waiting", "stopped"]
NodeStatus = Literal["done", "failed", "limit", "waiting", "stopped", "skipped"]
Reason = Literal["max_steps", "token_budget", "max_tokens", "max_passes", "budget", "credits"]
Scope = Literal["call", "run", "always"]


class NodeFailed(PlaitError):
    def __init__(self, node: str, cause: str) -> None:
        super().__init__(f"{node}: {cause}")
        self.node = node
        self.cause = cause


class Approval(Struct, kw_only=True):
    """A question for a person."""

    id: str = ""
    node: str = ""
    path: str = ""
    kind: Literal["permission", "review", "interrupted"]
    """May this tool run; is this text right; should a call that was cut short run again."""
    tool: str | None = None
    arguments: dict[str, object] = {}
    effects: list[str] = []
    preview: str | None = None
    """What would change, such as a diff."""
    basis: str | None = None
    """A digest of what the preview rests on. An approval lapses if that changes."""
    scopes: tuple[Scope, ...] = ("call",)
    """How long an approval may last."""
    narrowing: Subject | None = None
    """The command, folder or host of this call, which a lasting approval may be kept to."""


class Decision(Struct, omit_defaults=True):
    """A person's answer."""

    approved: bool
    text: str | None = None
    """The edited text of a review, or the reason for a denial."""
    scope: Scope = "call"
    only: str | None = None
    """Narrows a lasting permission to one command, folder or host."""
