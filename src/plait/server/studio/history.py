"""One tab's latest changes to a file, for as long as nobody else has made one."""

from dataclasses import dataclass, field

from plait.server.studio.renaming import Moves
from plait.server.studio.view import Undoing

_MOST_STEPS = 200
_MOST_CHARACTERS = 20_000_000


@dataclass
class History:
    tab: str | None = None
    past: list[str] = field(default_factory=list)
    """The text before each change."""
    future: list[str] = field(default_factory=list)
    gesture: str | None = None
    versions: set[str] = field(default_factory=set)
    """The versions from which only this tab has changed the file."""
    moves: dict[tuple[str, str], Moves] = field(default_factory=dict)
    """The nodes' state that moves on the way from one version to another, for undo and redo."""

    def record(self, before: str, gesture: str | None) -> None:
        if gesture is None or gesture != self.gesture:
            self.past.append(before)
        self.future, self.gesture = [], gesture
        trim(self.past)

    def state(self) -> Undoing:
        return Undoing(self.tab, bool(self.past), bool(self.future))


def trim(texts: list[str]) -> None:
    """Forget the oldest until the rest are few and small enough to keep."""
    while len(texts) > _MOST_STEPS or (len(texts) > 1 and sum(map(len, texts)) > _MOST_CHARACTERS):
        del texts[0]
