"""What a caller may see of a run. Nothing reaches one unless it is listed here."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from msgspec import Struct, field, structs

from plait.engine import events as inner
from plait.engine.outcome import Approval, Reason
from plait.engine.result import Result
from plait.models.messages import Usage

RunStatus = Literal["running", "done", "limit", "failed", "waiting", "stopped"]
Cause = Literal["retry", "tools", "revised"]

ID_PATTERN = r"^([0-9]{1,18}\.[0-9]{1,18}\.[0-9]{1,18})?$"


class RunView(Struct, kw_only=True):
    run: str
    flow: str
    session: str | None = None
    status: RunStatus
    reason: Reason | None = None
    error: str | None = None
    text: str = ""
    data: Any = None
    """The parsed answer, when it is that of one agent with an `output_schema`."""
    usage: Usage = field(default_factory=Usage)
    approvals: list[Approval] = []
    """What the run waits for. Only an approver is shown these."""


class _Event(Struct, tag_field="type"):
    pass


class Started(_Event, tag="run_start"):
    run: str


class Text(_Event, tag="delta"):
    """More of the answer. Those since the last `reset` add up to a finished run's `text`."""

    text: str


class Reset(_Event, tag="reset"):
    """The text so far is not the answer."""

    cause: Cause
    """The call is being made again; or the text led up to tool calls; or another replaces it."""


class Ended(_Event, tag="run_end"):
    """The last event, until an approval lets a `waiting` run go on."""

    result: RunView


PublicEvent = Started | Text | Reset | Ended


class Told(NamedTuple):
    id: str
    """Follow from this to get exactly what comes after."""
    event: PublicEvent


def view_of(view: RunView, result: Result, *, owns: bool, approves: bool) -> RunView:
    """`view`, filled in with what this caller may know of `result`."""
    if approves:  # An approver's answer holds for one call.
        view.approvals = [structs.replace(each, scopes=("call",)) for each in result.approvals]
    if view.status == "failed":
        view.error = f"The flow failed. The server's log has the cause, under run {view.run}."
    if owns:
        view.usage = result.usage
        if view.status != "running":
            view.reason, view.text, view.data = result.reason, result.text, result.data
    return view


class Narrator:
    """Retells a run's events, given from the first on, for a reader who has got as far as `after`.

    The journal joins deltas, so an id cannot be a `seq` alone. It is the `seq` of the last event
    that is not text, that of the event after which the present text began, and its length.
    """

    def __init__(self, after: str = "") -> None:
        self._seq, self._began, self._length = map(int, (after or "0.0.0").split("."))
        self._final: set[str | None] = set()
        self._draft: list[str] = []
        self._draft_began = self._draft_length = 0
        self._end: inner.RunEnd | None = None

    def tell(self, events: Sequence[inner.Event]) -> Iterator[Told]:
        for event in events:
            match event:
                case inner.Delta(kind="message") if event.path in self._final:
                    yield from self._text(event.text)
                case inner.NodeStart(final=True):
                    self._final.add(event.path)
                case inner.LegRetry() if event.path in self._final:
                    yield from self._reset(event.seq, "retry")
                case inner.LegEnd() if event.calls and event.path in self._final:
                    yield from self._reset(event.seq, "tools")
                case inner.LegStart() if event.path in self._final:
                    yield from self._reset(event.seq, "revised")
                case inner.RunStart():
                    self._end = None
                    yield from self._reset(event.seq, "retry")
                    if not self._seq:
                        yield self._mark(event.seq, Started(event.run))
                case inner.RunEnd():
                    self._end = event

    def finish(self, view: RunView) -> Iterator[Told]:
        """Call it once the run is at rest, and all its events have been given."""
        if self._end is None or self._end.seq < self._seq:
            return
        seq, draft = self._end.seq, "".join(self._draft)
        if view.status in ("done", "limit"):
            if not view.text.startswith(draft):
                yield from self._reset(seq, "revised")
                draft = ""
            yield from self._text(view.text[len(draft) :])
        if self._seq <= seq:  # A reset may have taken the event's own number.
            yield self._mark(seq + 1, Ended(view))

    def _text(self, text: str) -> Iterator[Told]:
        self._draft.append(text)
        self._draft_length += len(text)
        if self._draft_began < self._began:
            return
        if self._draft_began > self._began:
            self._began, self._length = self._draft_began, 0
        if (fresh := self._draft_length - self._length) > 0:
            self._length = self._draft_length
            yield Told(self._id(), Text(text[-fresh:]))

    def _reset(self, seq: int, cause: Cause) -> Iterator[Told]:
        self._draft, self._draft_began, self._draft_length = [], seq, 0
        if seq > self._began:
            had_text, self._began, self._length = self._length, seq, 0
            if had_text:
                yield self._mark(max(seq, self._seq), Reset(cause))

    def _mark(self, seq: int, event: PublicEvent) -> Told:
        self._seq = seq
        return Told(self._id(), event)

    def _id(self) -> str:
        return f"{self._seq}.{self._began}.{self._length}"
