"""The earlier turns that a request holds."""

from msgspec import Struct

from plait.models.messages import Message


class Window(Struct):
    start: int
    """Where they begin among the request's messages."""
    lengths: list[int] = []
    """How many messages each has."""

    @property
    def end(self) -> int:
        return self.start + sum(self.lengths)

    def halve(self, messages: list[Message]) -> None:
        """Take the older half of them out of `messages`."""
        half = (len(self.lengths) + 1) // 2
        del messages[self.start : self.start + sum(self.lengths[:half])]
        del self.lengths[:half]
