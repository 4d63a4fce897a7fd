"""The file of a kept test."""

from collections import Counter
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from plait.api.options import RunOptions, read_options
from plait.engine.options import EDITION, Options
from plait.flow.bundle import Bundle
from plait.models.messages import Json
from plait.nodes.start import default_message
from plait.support.errors import Problem, Refused, shorten
from plait.support.timezones import find_zone
from plait.support.yaml import Document, Key, conform, dump, parse, read_text
from plait.support.yaml.edit import rewrite
from plait.testing.calls import Call
from plait.testing.expectations import Expect
from plait.testing.turns import Row, messages_of

T = TypeVar("T")

_HEADING = "# A kept run. `plait test` plays it offline, and `--update` records it again.\n"


class Kept(Struct, kw_only=True, omit_defaults=True):
    plait_test: int
    """The edition in which it was recorded."""
    flow: str
    """Relative to this file."""
    message: str | None = None
    attach: list[str] = []
    conversation: list[Row] = []
    """Earlier turns that the caller brought."""
    model: str | None = None
    session: str | None = None
    budget: Annotated[float, Meta(ge=0)] | None = None
    date: str | None = None
    """The time that agents are told, in `timezone`."""
    timezone: str = "UTC"
    expect: Expect = msgspec.field(default_factory=Expect)
    tool_settings: dict[str, Json] | None = None
    """As they were for the recording. If this is left out, any will do."""
    calls: list[Call] | None = None
    """None until it is recorded."""

    def options(self, bundle: Bundle, files: list[Any], **more: Any) -> Options:
        """`more` are options that only the person who runs it may give. Raises `Refused`."""
        given: Any = {"model": self.model, "session": self.session, "budget": self.budget}
        given = RunOptions(timezone=self.timezone, attach=files) | given | more
        message = default_message(bundle.graph) if self.message is None else self.message
        problems: list[Problem] = []
        options = read_options(message, given, problems)
        if problems:
            raise Refused(*problems)
        options.edition = self.plait_test
        options.conversation = tuple(messages_of(self.conversation))
        if self.date:
            options.started = _moment(self.date, self.timezone)
        return options

    def files(self, path: Path) -> list[Path]:
        return [path.parent / name for name in self.attach]


def read_kept(path: Path, text: str | None = None) -> Kept:
    """Raises `Refused`, with the line of each fault."""
    document = parse(read_text(path) if text is None else text, str(path))
    if isinstance(document.data, dict) and "cases" in document.data:
        remedy = "Run them with `plait test --live`."
        raise Refused(document.problem(("cases",), "These cases need real models.", remedy))
    kept = read_test_file(document, Kept)
    kept.expect.check(document, ("expect",))
    report_blanks(document, ("expect",), document.data.get("expect"))
    try:
        _moment(kept.date or "2000-01-01", kept.timezone)
    except Refused as refusal:
        document.report(("timezone",), refusal.problems[0].message, refusal.problems[0].remedy)
    except (ValueError, OverflowError):
        document.report(("date",), "This is not a date.", "Write it like 2030-01-31 09:30.")
    for place, file in enumerate(kept.files(path)):
        # Recording again sends these to a model, so a test may not name just any file.
        if "\0" in str(file) or not file.resolve().is_relative_to(path.parent.resolve()):
            cause = "An attachment must be in the test's folder."
            document.report(("attach", place), cause, "Copy it there.")
    counts = Counter(call.at for call in kept.calls or ())
    for place, call in enumerate(kept.calls or ()):
        if counts.pop(call.at, 1) > 1:
            cause = f"Two calls are at '{shorten(call.at)}'."
            document.report(("calls", place), cause, "Remove one of them.")
    if document.problems:
        raise Refused(*document.problems)
    return kept


def read_test_file(document: Document, shape: type[T]) -> T:
    data = document.data if isinstance(document.data, dict) else {}
    if "plait_test" not in data:
        remedy = f"A test starts with 'plait_test: {EDITION}'. `plait keep RUN FILE` writes one."
        raise Refused(document.problem((), "This is not a Plait test.", remedy))
    if str(data["plait_test"]) not in map(str, range(1, EDITION + 1)):
        cause = f"This test is in format {shorten(str(data['plait_test']))}, not 1 to {EDITION}."
        raise Refused(document.problem(("plait_test",), cause, "Upgrade Plait."))
    if "\0" in str(data.get("flow")):
        document.report(("flow",), "This is not a path.", "Name the flow's file.")
    found = conform(document, (), data, shape)
    if found is None or document.problems:
        raise Refused(*document.problems)
    return found


def report_blanks(document: Document, at: Key, written: Any) -> None:
    """In `contains: #1` the value is a comment, and the test would pass whatever the result."""
    for key, value in written.items() if isinstance(written, dict) else ():
        if value is None and key not in ("name", "notes"):
            remedy = "Put its value in quotes, or remove the line."
            document.report((*at, key), f"'{key}' has no value, so it tests nothing.", remedy)


def kept_text(kept: Kept, earlier: str | None = None) -> str:
    """The comments and the style of an `earlier` text stay, except among its calls."""
    data = msgspec.to_builtins(kept)
    data["expect"] = {"status": kept.expect.status} | data.pop("expect", {})
    calls = [dump({"calls": [call]}).removeprefix("calls:\n") for call in data.pop("calls")]
    head = rewrite(earlier, _like(parse(earlier).data, data)) if earlier else _HEADING + dump(data)
    head += "" if head.endswith("\n") else "\n"
    return head + ("calls:\n" + "\n".join(calls) if calls else "calls: []\n")


def _like(earlier: Any, data: Any) -> Any:
    """`data` in the order that a person gave it, so that no line moves away from its comment."""
    if not (isinstance(earlier, dict) and isinstance(data, dict)):
        return data
    return {key: _like(earlier.get(key), data[key]) for key in earlier | data if key in data}


def _moment(date: str, zone: str) -> float:
    moment = datetime.fromisoformat(date)
    return moment.replace(tzinfo=moment.tzinfo or find_zone(zone)).timestamp()
