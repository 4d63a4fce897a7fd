"""A reader who leaves at any point, and comes back to the journal, gets each character once."""

from collections import Counter

import msgspec
from hypothesis import given
from hypothesis import strategies as st

from plait.engine.events import Delta, LegRetry, NodeStart, RunEnd, RunStart
from plait.models.messages import Usage
from plait.server.runs.cursor import Cursor
from plait.server.serve.public import Narrator, Reset, RunView, Text

RETRY = None
scripts = st.lists(
    st.tuples(st.sampled_from(["last", "other"]), st.just(RETRY) | st.text("aé😀", min_size=1)),
    max_size=12,
)


def story_of(script):
    """The events of a run as they happen, and the last node's answer."""
    events, answer = [RunStart("run", ""), NodeStart("agent", "", final=True, path="last")], ""
    for path, text in script:
        retry = LegRetry(1, "model", "", 0, path=path)
        events.append(retry if text is RETRY else Delta("message", text, path=path))
        if path == "last":
            answer = "" if text is RETRY else answer + text
    events.append(RunEnd("done", answer, Usage()))
    return [msgspec.structs.replace(e, seq=n) for n, e in enumerate(events, 1)], answer


def as_journalled(events):
    kept = []
    for event in events:
        last = next((each for each in reversed(kept) if each.path == event.path), None)
        if type(event) is type(last) is Delta:
            kept.remove(last)
            event = msgspec.structs.replace(event, text=last.text + event.text)
        kept.append(event)
    return kept


@given(scripts, st.integers(0, 15))
def test_a_cursor_gives_each_event_and_character_once(script, left_at):
    def contents(events):
        deltas = [event for event in events if type(event) is Delta]
        texts = ["".join(d.text for d in deltas if d.path == path) for path in ("last", "other")]
        return texts, [event.seq for event in events if type(event) is not Delta]

    (events, _), cursor = story_of(script), Cursor()
    before = cursor.advance(events[:left_at])
    after = Cursor(str(cursor)).catch_up(as_journalled(events))
    assert contents([*before, *after]) == contents(events)


@given(scripts, st.integers(0, 15))
def test_the_text_since_the_last_reset_is_the_answer(script, left_at):
    events, answer = story_of(script)
    before = list(Narrator().tell(events))[:left_at]
    again, view = Narrator(before[-1].id if before else ""), RunView(run="", flow="", status="done")
    view.text, text = answer, ""
    told = [
        event for _, event in (*before, *again.tell(as_journalled(events)), *again.finish(view))
    ]
    for event in told:
        if type(event) is Reset:
            text = ""
        elif type(event) is Text:
            text += event.text
    kinds = Counter(type(event).__name__ for event in told)
    assert (text, kinds["Started"], kinds["Ended"]) == (answer, 1, 1)
