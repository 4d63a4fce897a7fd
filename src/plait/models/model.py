"""What the agent loop needs from a model."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Literal

from plait.models.messages import Reply, Request
from plait.support.errors import PlaitError
from plait.support.progress import OnProgress

DeltaKind = Literal["message", "reasoning"]
OnDelta = Callable[[DeltaKind, str], None]

ErrorKind = Literal[
    "unavailable",
    "rate_limit",
    "auth",
    "not_found",
    "quota",
    "credits",
    "context",
    "refusal",
    "invalid",
]
Lane = Literal["in-process", "relay"]


class ModelError(PlaitError):
    """One attempt at a model call failed. The text holds no secret."""

    def __init__(self, message: str, kind: ErrorKind, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.retry_after = retry_after
        self.detail = message
        """The cause alone, without the model's name or a remedy."""
        self.billed: Reply | None = None
        """A refusal, which is paid for like any reply."""

    @property
    def retryable(self) -> bool:
        return self.kind in ("unavailable", "rate_limit")


class Model(ABC):
    name: str
    lane: Lane = "in-process"
    context: int | None = None
    max_output: int | None = None
    tries: int = 4

    async def prepare(self, on_progress: OnProgress) -> None:  # noqa: B027
        """Get ready for a call. It is awaited before each one, so it is quick once ready."""

    @abstractmethod
    async def stream(self, request: Request, on_delta: OnDelta) -> Reply:
        """Make one attempt. Returns a whole reply, priced if possible, or raises `ModelError`."""

    def highest_rates(self, input_tokens: int) -> tuple[float, float] | None:
        """The most dollars that an input and an output token can cost; None if unknown."""
        return None
