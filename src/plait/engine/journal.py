"""One run's record: the steps that cannot be repeated, and the events that tell its story."""

import time
from collections.abc import Callable, Sequence
from hashlib import blake2b
from typing import Any, Literal

import msgspec
from msgspec import Raw, Struct

from plait.engine.events import Delta, Event
from plait.store.database import Database, Statement, StoreError
from plait.store.pages import ENDED, WRITTEN, Writer, announcement, page, read_pages

# A process that died may have shown deltas that it never wrote; their numbers are not reused.
_SEQ_GAP_AFTER_CRASH = 1_000_000

_IN_DOUBT = "!in-doubt"

encode = msgspec.json.Encoder().encode


class Step(Struct, array_like=True):
    key: str
    fingerprint: str
    state: Literal["started", "done", "failed", "inherited"]
    """A fork inherits finished steps, and records each as `done` when it comes to use it."""
    result: Raw = Raw(b"null")


_decode_steps = msgspec.json.Decoder(list[Step]).decode
_decode_events = msgspec.json.Decoder(list[Event]).decode


def fingerprint(given: Any) -> str:
    return blake2b(encode(given), digest_size=8).hexdigest()


class History(Struct):
    """What a run has recorded so far."""

    steps: dict[str, Step] = {}
    """The latest record under each key."""
    starts: dict[str, int] = {}
    """How often each step with side effects has begun."""
    events: list[Event] = []
    pages: int = 0
    crashed: bool = False
    tail_in_doubt: bool = False

    @classmethod
    def read(cls, db: Database, run_id: str) -> "History":
        history = cls()
        for steps, events in read_pages(db, run_id):
            history.add(_decode_steps(steps))
            history.events += _decode_events(events)
            history.pages += 1
        history.events.sort(key=lambda event: event.seq)  # Deltas are written late.
        return history

    def add(self, steps: Sequence[Step]) -> None:
        for step in steps:
            self.steps[step.key] = step
            if step.state == "started":
                self.starts[step.key] = self.starts.get(step.key, 0) + 1

    def note_crash(self, db: Database, started: float) -> None:
        """The run's last process died. If the store's machine did too, writes may be lost."""
        self.crashed = True
        last_heard = self.events[-1].at if self.events else started
        self.tail_in_doubt = not db.shared and last_heard < time.time() - time.monotonic()

    @property
    def last_seq(self) -> int:
        return (self.events[-1].seq if self.events else 0) + _SEQ_GAP_AFTER_CRASH * self.crashed


class Journal:
    def __init__(
        self, writer: Writer, run_id: str, history: History, on_lost: Callable[[StoreError], None]
    ) -> None:
        self.history = history
        self.error: StoreError | None = None
        """Why a write was lost. Nothing is written after that, so the pages have no gap."""
        self.shared = writer.db is not None and writer.db.shared
        """Other machines follow the run in the store, and may take it over."""
        self._on_lost = on_lost
        self._confirming = False
        self._followed = False
        self._run_id = run_id
        self._writer = writer
        self._page = history.pages
        self._statements: list[Statement] = []
        self._steps: list[Step] = []
        self._events: list[Event] = []
        self._deltas: dict[str | None, list[Delta]] = {}
        self._tail_in_doubt = _IN_DOUBT in history.steps or history.tail_in_doubt
        if self._tail_in_doubt:
            self.record(_IN_DOUBT, "", None)

    def inherit(self, steps: Sequence[Step]) -> None:
        self.history.add(steps)
        self._steps += steps
        self._writer.soon(self)

    def record(self, key: str, fingerprint: str, result: Any) -> None:
        self._steps.append(Step(key, fingerprint, "done", Raw(encode(result))))
        self._writer.soon(self)

    async def record_start(self, key: str, *, durable: bool) -> None:
        """Return once the store knows that a side effect is about to begin.

        Waiting for the disk costs more than a quick function does. A start that is not
        `durable` is made safe by `doubt` instead.
        """
        self._steps.append(Step(key, "", "started"))
        await self._writer.written(self, durable=durable)

    async def confirm(self) -> None:
        """Return once a page has been written: a takeover would have used up its number."""
        self._confirming = True
        await self._writer.written(self, durable=False)

    def lose(self, error: StoreError) -> None:
        if self.error is None:
            self.error = error
            self._on_lost(error)

    def doubt(self, key: str, *, durable: bool) -> None:
        """Count a side effect as begun, so that a person is asked, if it may have happened.

        A power cut may have taken its start from the journal; or it ran on text that a budget
        had cut short, and a resume now brings it the whole.
        """
        step = self.history.steps.get(key)
        if (self._tail_in_doubt and not durable) or (step and step.state == "done"):
            self.history.add([Step(key, "", "started")])

    def record_failure(self, key: str) -> None:
        """The step is over, and a resume is free to try it again."""
        self._steps.append(Step(key, "", "failed"))
        self._writer.soon(self)

    def note(self, event: Event) -> None:
        """Keep an event. An activation's deltas wait for its next event, and are kept as one."""
        if type(event) is Delta:
            deltas = self._deltas.setdefault(event.path, [])
            if not deltas or deltas[-1].kind == event.kind:
                deltas.append(event)
                if self._followed:
                    self._writer.later(self)
                return
            self._events.append(_merged(deltas))
            self._deltas[event.path] = [event]
        else:
            if self._deltas and event.path in self._deltas:
                self._events.append(_merged(self._deltas.pop(event.path)))
            self._events.append(event)
        self._writer.later(self)

    def keep_pace(self) -> None:
        """Someone follows the run through the store, so from now on each page takes the deltas."""
        self._followed = True
        self._writer.later(self)

    def unwritten(self) -> list[Event]:
        return [*self._events, *map(_merged, self._deltas.values())]

    def commit(self, *statements: Statement) -> None:
        """Write now, together with these statements."""
        self._statements += statements
        self._writer.later(self)
        self._writer.flush()

    def take(self) -> list[Statement]:
        statements, self._statements = self._statements, []
        if self.error:
            return []
        if self._followed:
            self._events, self._deltas = self.unwritten(), {}
        if self._steps or self._events or self._confirming:
            steps, events = encode(self._steps), encode(self._events)
            if self.shared:  # Only a run's end brings statements.
                statements.append(announcement(self._run_id, ENDED if statements else WRITTEN))
            statements.append(page(self._run_id, self._page, steps, events))
            self._steps, self._events, self._confirming = [], [], False
            self._page += 1
        return statements


def _merged(deltas: list[Delta]) -> Delta:
    return msgspec.structs.replace(deltas[-1], text="".join([delta.text for delta in deltas]))
