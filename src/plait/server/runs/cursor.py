"""How far a reader has got in a run.

A `seq` alone cannot say: the journal joins an activation's deltas into one, and writes it late. So
a cursor is the last event that is not a delta, and how much text each activation has sent since
its own last such event.
"""

import re
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from plait.engine.events import Delta, Event, Progress, RunEnd, RunStart
from plait.engine.journal import fingerprint

PATTERN = r"^([0-9]{1,18}(,[0-9a-f]{16}:[0-9]{1,18})*)?$"

_BOUNDS = (RunStart, RunEnd)


class Cursor:
    def __init__(self, text: str = "") -> None:
        self._seq = int(text.partition(",")[0] or 0)
        self._sent = {key: int(count) for key, count in re.findall(r"(\w+):(\d+)", text)}
        self._to_skip: dict[str, int] = {}

    def __str__(self) -> str:
        return ",".join([str(self._seq), *(f"{key}:{n}" for key, n in self._sent.items())])

    def catch_up(self, story: Sequence[Event]) -> list[Event]:
        """What the reader lacks of a run's events from the first on."""
        seen = [e for e in story if type(e) is not Delta and e.seq <= self._seq]
        settled = {event.path: event.seq for event in seen}
        floor = max((event.seq for event in seen if type(event) in _BOUNDS), default=0)
        self._to_skip = dict(self._sent)
        return self.advance(e for e in story if e.seq > max(settled.get(e.path, 0), floor))

    def advance(self, events: Iterable[Event]) -> list[Event]:
        """Pass over events that follow on from the last ones given."""
        fresh: list[Event] = []
        for event in events:
            if type(event) is Delta:
                key = fingerprint(event.path)
                if skipped := min(self._to_skip.get(key, 0), len(event.text)):
                    self._to_skip[key] -= skipped
                    event = replace(event, text=event.text[skipped:])
                if not event.text:
                    continue
                self._sent[key] = self._sent.get(key, 0) + len(event.text)
            elif type(event) is not Progress:
                self._settle(event)
            fresh.append(event)
        return fresh

    def _settle(self, event: Event) -> None:
        self._seq = event.seq
        for counts in (self._sent, self._to_skip):
            if type(event) in _BOUNDS:  # Text that a crash lost will never be written.
                counts.clear()
            elif counts:
                counts.pop(fingerprint(event.path), None)
