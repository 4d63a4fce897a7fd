"""Reads the options of a run, as Python and the command line give them."""

import math
import os
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, SupportsFloat, TypedDict, get_args, get_origin
from zoneinfo import ZoneInfo

from plait.agents.wired_messages import read_messages
from plait.engine.options import EDITION, Options
from plait.engine.people import Asker
from plait.flow.node import Effect
from plait.models.messages import Attachment
from plait.models.model import Lane
from plait.support.errors import PlaitError, Problem, Refused, shorten, suggest
from plait.support.timezones import find_zone, local_zone_name

PathLike = str | os.PathLike[str]

MAX_MESSAGE_CHARACTERS = 10_000_000
MAX_ATTACHMENT_BYTES = 20_000_000
MAX_NAME_CHARACTERS = 200


class ResumeOptions(TypedDict, total=False):
    allow: str | Iterable[str] | None
    """Effects that need no approval: `write`, `execute`, `network`, `host`."""
    budget: float | None
    """The most US dollars that the whole run may cost."""
    ask: Asker | None
    """Answers approvals as they come up. Without it, the run ends `waiting`."""


class RunOptions(ResumeOptions, total=False):
    model: str | None
    lane: Lane | None
    """`relay` sends every model call through the server that `plait login` signed in to."""
    session: str | None
    account: str | None
    """Each account has sessions, memories and limits of its own."""
    identity: str | None
    """The name that the flow's state belongs to, in place of its path or its own name."""
    conversation: Iterable[Mapping[str, Any]] | None
    """Earlier turns, each with a `role` (user or assistant) and `content`."""
    project: PathLike | None
    timezone: str | ZoneInfo | None
    attach: PathLike | Iterable[PathLike | Attachment] | None


def read_options(message: str, given: RunOptions, problems: list[Problem]) -> Options:
    """What is wrong with them is added to `problems`."""
    _check_types(given, RunOptions.__annotations__)
    options = Options(edition=EDITION, model=given.get("model"), started=time.time())
    options.lane = _read_lane(given.get("lane"), problems)
    options.session = _read_name("session", given.get("session"), problems)
    options.account = _read_name("account", given.get("account"), problems)
    options.identity = _read_name("identity", given.get("identity"), problems)
    if earlier := given.get("conversation"):
        try:
            turns = read_messages([list(earlier)])[1]
            options.conversation = tuple(turn for turn in turns if turn.text.strip())
        except PlaitError as error:
            problems.append(Problem(str(error), "Correct the conversation."))
    options.message = _read_message(message, problems)
    try:
        zone = given.get("timezone")
        options.timezone = find_zone(str(zone)).key if zone else local_zone_name()
    except Refused as refusal:
        problems += refusal.problems
    if (project := given.get("project")) is not None:
        options.project = str(Path(project).expanduser().resolve())
        if not Path(options.project).is_dir():
            problems.append(Problem(f"The project {project} is not a folder.", "Check the path."))
    if files := given.get("attach"):
        listed = [files] if isinstance(files, str | os.PathLike) else files
        options.attachments = tuple(filter(None, (_attachment(f, problems) for f in listed)))
    _widen(options, given, problems)
    return options


def widen(options: Options, given: ResumeOptions, problems: list[Problem]) -> None:
    """Apply the options that a resume or a fork may change."""
    _check_types(given, ResumeOptions.__annotations__)
    _widen(options, given, problems)


def _widen(options: Options, given: ResumeOptions, problems: list[Problem]) -> None:
    if allow := given.get("allow"):
        effects = {effect: effect for effect in get_args(Effect)}
        words = allow if isinstance(allow, str) else " ".join(allow)
        for word in words.replace(",", " ").split():
            if word.lower() in effects:
                options.allow |= {effects[word.lower()]}
            else:
                problems.append(
                    Problem(f"There is no effect '{shorten(word)}'.", suggest(word, effects))
                )
    if (budget := given.get("budget")) is not None:
        options.budget = float(budget)
        if not math.isfinite(budget) or budget < 0:
            problems.append(
                Problem(f"The budget cannot be {budget}.", "Give dollars, such as 0.50.")
            )


def _check_types(given: Mapping[str, object], declared: Mapping[str, Any]) -> None:
    for name, value in given.items():
        if name not in declared:
            raise TypeError(f"There is no option '{name}' here. {suggest(name, declared)}")
        kinds = tuple(get_origin(each) or each for each in get_args(declared[name]))
        kinds = tuple({Literal: str, float: SupportsFloat}.get(each, each) for each in kinds)
        if isinstance(value, bool | bytes) or not isinstance(value, kinds):
            raise TypeError(f"The option '{name}' cannot be {shorten(repr(value))}.")


def _read_lane(lane: Lane | None, problems: list[Problem]) -> Lane:
    lanes: dict[str, Lane] = {each: each for each in get_args(Lane)}
    if lane and lane.lower() not in lanes:
        problems.append(Problem(f"There is no lane '{shorten(lane)}'.", suggest(lane, lanes)))
    return lanes.get((lane or "").lower(), "in-process")


def _read_name(option: str, name: str | None, problems: list[Problem]) -> str | None:
    if name and (len(name) > MAX_NAME_CHARACTERS or not name.isprintable()):
        remedy = f"Use one line of at most {MAX_NAME_CHARACTERS} characters."
        problems.append(Problem(f"That cannot name the {option}.", remedy))
    return name or None


def _read_message(message: str, problems: list[Problem]) -> str:
    if not isinstance(message, str):
        raise TypeError(f"The message must be text, not {type(message).__name__}.")
    if len(message) > MAX_MESSAGE_CHARACTERS:
        cause = f"The message is over {MAX_MESSAGE_CHARACTERS:,} characters long."
        problems.append(Problem(cause, "Split it over several runs."))
    try:
        message.encode()
    except UnicodeEncodeError:
        problems.append(Problem("The message is not UTF-8 text.", "Save or type it as UTF-8."))
    return message


def _attachment(file: PathLike | Attachment, problems: list[Problem]) -> Attachment | None:
    from mimetypes import guess_type

    if not isinstance(file, Attachment):
        path = Path(file).expanduser()
        try:
            with path.open("rb") as stream:
                content = stream.read(MAX_ATTACHMENT_BYTES + 1)
        except OSError as error:
            problems.append(Problem(f"{error.strerror}.", "Check the path.", file=str(path)))
            return None
        fallback = "image/webp" if path.suffix.lower() == ".webp" else "text/plain"
        file = Attachment(guess_type(path.name)[0] or fallback, content, path.name)
    if fault := _attachment_fault(file):
        problems.append(Problem(*fault, file=file.name))
    return file


def _attachment_fault(file: Attachment) -> tuple[str, str] | None:
    if not 0 < len(file.data) <= MAX_ATTACHMENT_BYTES:
        return "An attachment must hold something, and at most 20 MB.", "Attach another file."
    if not (file.is_image or file.is_pdf):
        try:
            file.data.decode()
        except UnicodeDecodeError:
            return (
                "Models cannot read this file.",
                "Attach PNG, JPEG, GIF, WebP, PDF or UTF-8 text.",
            )
    return None
