"""A file's latest versions, and each tab's steps of undo and redo."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from plait.server.studio.renaming import Moves, backwards
from plait.server.studio.view import Undoing

_MOST_KEPT = 200
_MOST_CHARACTERS = 20_000_000
_Kept = TypeVar("_Kept")


class Version(NamedTuple):
    id: str
    text: str
    author: str | None
    """The tab that saved it. None if it came from outside."""


@dataclass(eq=False)
class Step:
    """A tab's change from one text to another."""

    tab: str
    before: str
    after: str
    moves: Moves
    gesture: str | None = None


@dataclass
class History:
    versions: list[Version] = field(default_factory=list)
    """Those shown lately, which a tab may still be looking at."""
    undos: list[Step] = field(default_factory=list)
    """The reverse of each change."""
    redos: list[Step] = field(default_factory=list)

    def show(self, version: Version) -> None:
        _keep(self.versions, version, lambda each: len(each.text))

    def text_of(self, version: str) -> str | None:
        return next((each.text for each in self.versions if each.id == version), None)

    def is_alone_since(self, tab: str, version: str) -> bool:
        """Whether nobody else has changed the file since that version."""
        for each in reversed(self.versions):
            if each.id == version or each.author != tab:
                return each.id == version
        return False

    def record(self, made: Step) -> None:
        """A new change, which can be undone."""
        self.redos = [each for each in self.redos if each.tab != made.tab]
        if last := self.continued(made.tab, made.gesture, made.before):
            last.before, last.moves = made.after, backwards(made.moves) + last.moves
        else:
            push_reverse(self.undos, made)

    def continued(self, tab: str, gesture: str | None, text: str) -> Step | None:
        """What undoes the gesture so far, if nothing else has changed the text since it began."""
        last = self.undos[-1] if self.undos and gesture else None
        is_same = last and (last.tab, last.gesture, last.before) == (tab, gesture, text)
        return last if is_same else None

    def state(self) -> Undoing:
        return Undoing(*(sorted({s.tab for s in steps}) for steps in (self.undos, self.redos)))


def push_reverse(steps: list[Step], made: Step) -> None:
    reverse = Step(made.tab, made.after, made.before, backwards(made.moves), made.gesture)
    _keep(steps, reverse, lambda each: len(each.after))


def _keep(kept: list[_Kept], newest: _Kept, size: Callable[[_Kept], int]) -> None:
    """Forget the oldest until the rest are few and small enough."""
    kept.append(newest)
    while len(kept) > _MOST_KEPT or (len(kept) > 1 and sum(map(size, kept)) > _MOST_CHARACTERS):
        del kept[0]
