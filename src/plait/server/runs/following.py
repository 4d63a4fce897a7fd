"""Reads a run for one reader, whichever process drives it, at the reader's own pace."""

from collections.abc import Callable

import msgspec
from msgspec import Struct

from plait.engine.events import Delta, Event, Progress
from plait.engine.run import Run
from plait.server.runs.cursor import Cursor
from plait.server.runs.hub import RunHub
from plait.store.database import database
from plait.store.pages import read_pages
from plait.store.runs import find_run

# A reader that falls further behind than this holds nothing, and catches up from the journal.
_MOST_QUEUED = 2_000

_decode_events = msgspec.json.Decoder(list[Event]).decode


class RunEvents(Struct, tag_field="type", tag="events"):
    """The next events of a run. Neighbouring deltas of one activation are joined."""

    run: str
    events: list[Event]
    cursor: str
    """Give this when you connect again, to go on with no gap and no repeated text."""
    status: str
    """Where the run stands after these events, as in `RunSummary`; or `missing`."""


class Follower:
    """Call `take` after `wake`, and now and then for a run of another process. Then `close`."""

    def __init__(self, hub: RunHub, run_id: str, cursor: str, wake: Callable[[], None]) -> None:
        self._hub = hub
        self._id = find_run(database(), run_id).run
        self._cursor = Cursor(cursor)
        self._wake = wake
        self._live: Run | None = None
        self._queue: list[Event] = []
        self._page = 0
        self._status = ""

    def take(self) -> RunEvents | None:
        """What has happened since the last call, if anything."""
        run = self._hub.live(self._id)
        if self._live and run in (self._live, None):
            events, self._queue = self._cursor.advance(self._queue), []
            status: str = self._live.result.status
            if run is None:
                self.close()
        else:
            # In this order, a status that is final is never ahead of the events.
            status = "running" if run else find_run(database(), self._id).status
            events = self._listen_to(run) if run else self._read_store()
        if not events and status == self._status:
            return None
        self._status = status
        return RunEvents(self._id, _compact(events), str(self._cursor), status)

    def close(self) -> None:
        if self._live:
            # The run may be going through its list of listeners just now.
            self._live.listeners = [each for each in self._live.listeners if each != self._hear]
        self._live, self._queue, self._page = None, [], 0

    def _listen_to(self, run: Run) -> list[Event]:
        self.close()
        self._live = run
        run.listeners.append(self._hear)
        return self._read_store(*run.journal.unwritten())

    def _read_store(self, *unwritten: Event) -> list[Event]:
        pages = read_pages(database(), self._id, self._page)
        events = [event for _, written in pages for event in _decode_events(written)]
        events = sorted([*events, *unwritten], key=lambda event: event.seq)
        read = self._cursor.advance if self._page else self._cursor.catch_up
        self._page += len(pages)
        return read(events)

    def _hear(self, event: Event) -> None:
        self._queue.append(event)
        if len(self._queue) > _MOST_QUEUED:
            self.close()
        self._wake()


def _compact(events: list[Event]) -> list[Event]:
    """Each activation's run of deltas as one, and of its progress only the latest."""
    groups: list[list[Event]] = []
    open_groups: dict[str | None, list[Event]] = {}
    for event in events:
        group = open_groups.get(event.path)
        if group and _continues(group[-1], event):
            group.append(event)
        else:
            groups.append([event])
            open_groups[event.path] = groups[-1]
    return sorted(map(_joined, groups), key=lambda event: event.seq)


def _continues(last: Event, event: Event) -> bool:
    if type(last) is Delta and type(event) is Delta:
        return last.kind == event.kind
    return type(last) is Progress and type(event) is Progress and last.label == event.label


def _joined(group: list[Event]) -> Event:
    if len(group) > 1 and type(last := group[-1]) is Delta:
        text = "".join([event.text for event in group if type(event) is Delta])
        return msgspec.structs.replace(last, text=text)
    return group[-1]
