"""Turns a run into a test."""

import os
import re
from collections.abc import Iterable
from mimetypes import guess_extension
from pathlib import Path

import msgspec
from msgspec import structs

from plait.api.driving import block
from plait.api.functions import AnyFunction
from plait.api.stored import StoredRun, find_run
from plait.engine import Options
from plait.engine.run import Run
from plait.flow.bundle import Bundle
from plait.models.messages import Attachment
from plait.support.errors import Problem, Refused
from plait.support.files import write_atomically
from plait.support.secrets import redact
from plait.support.yaml import MAX_BYTES, read_text
from plait.testing.calls import Call, answer_of
from plait.testing.expectations import Expect
from plait.testing.finding import is_kept_test
from plait.testing.kept import Kept, kept_text, read_kept
from plait.testing.offline import Rehearsal, faults_of
from plait.testing.privacy import Scrubber
from plait.testing.tool_settings import tool_settings
from plait.testing.turns import Row, rows_of


def keep(
    run: str, path: Path, tools: Iterable[AnyFunction] = (), *, overwrite: bool = False
) -> list[Path]:
    """Write a run as a test, and return the files written: `path`, and copies of attachments.

    It blocks, so call it from a thread. Raises `Refused`, and then nothing is written.
    """
    stored = find_run(run, tools)
    if path.suffix.lower() not in (".yaml", ".yml"):
        raise Refused(Problem(f"{path} is not a YAML file.", "Name it like answer.test.yaml."))
    if path.exists() and not (overwrite and is_kept_test(path)):
        remedy = "Choose another name, or replace it with --force."
        remedy = remedy if is_kept_test(path) else "It is not a test, so choose another name."
        raise Refused(Problem(f"{path} already exists.", remedy))
    bundle, options = _beginnings(stored)
    scrubber = Scrubber(options.project, bundle.sources.folder)
    copies = _copies(options.attachments, path, scrubber)
    if not overwrite and (taken := [file for file in copies if file.exists()]):
        raise Refused(Problem(f"{taken[0]} already exists.", "Choose another name for the test."))
    said = [row for each in options.conversation for row in rows_of(msgspec.to_builtins(each))]
    kept = Kept(
        plait_test=options.edition,
        flow=Path(os.path.relpath(_place(stored, bundle), path.parent.resolve())).as_posix(),
        message=scrubber.scrub(options.message),
        attach=[file.relative_to(path.parent).as_posix() for file in copies],
        conversation=msgspec.convert(scrubber.scrub(msgspec.to_builtins(said)), list[Row]),
        model=options.model,
        session=scrubber.scrub(options.session),
        budget=options.budget,
        timezone=options.timezone,
        expect=Expect(result="", tools=[]),
    )
    text = _transcribe(stored, kept, list(copies.values()), path, None)
    contents = {file: copy.data for file, copy in copies.items()} | {path: text.encode()}
    for file, content in contents.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(file, content)
    return [path, *copies]


def keep_again(stored: StoredRun, kept: Kept, path: Path) -> None:
    """Put a new run into a test's file. Raises `Refused` if it fails what a person wrote there."""
    summary, options = stored.summary(), stored.beginnings()[1]
    status = summary.status
    if status not in ("done", kept.expect.status):
        remedy = f"If that is what it should test, set 'status: {status}' under 'expect'."
        raise Refused(Problem(f"The new run ends {status}.", remedy))
    budget = options.budget if summary.reason == "budget" else kept.budget
    kept = structs.replace(kept, plait_test=options.edition, model=options.model, budget=budget)
    if kept.calls is None and kept.expect == Expect():
        kept.expect = Expect(result="", tools=[])
    text = _transcribe(stored, kept, list(options.attachments), path, read_text(path))
    write_atomically(path, text.encode())


def _beginnings(stored: StoredRun) -> tuple[Bundle, Options]:
    if (status := stored.summary().status) in ("stopped", "interrupted"):
        cause = f"Run {stored.id} did not finish: its status is {status}."
        raise Refused(Problem(cause, f"Finish it with `plait resume {stored.id}`."))
    bundle, options = stored.beginnings()
    if options.spark:
        remedy = f"Keep the run that started it: {options.spark.parent}."
        raise Refused(Problem(f"Run {stored.id} is a spark.", remedy))
    if bundle.sources.path is None:
        remedy = "Save it with flow.save(path), and run plait.load(path)."
        raise Refused(Problem("A test names a flow file, and this flow was built in code.", remedy))
    if bundle.errors:
        remedy = "If it used Python functions, name them with --tools MODULE:NAME."
        raise Refused(*bundle.errors, Problem("The run's flow cannot be loaded.", remedy))
    return bundle, options


def _place(stored: StoredRun, bundle: Bundle) -> Path:
    """Where the flow is now, if it has been moved since the run."""
    listed = Path(stored.summary().path or "")
    return listed if listed.is_absolute() else Path(bundle.sources.path or "")


def _transcribe(
    stored: StoredRun, kept: Kept, files: list[Attachment], path: Path, earlier: str | None
) -> str:
    """The file's text. What is sent and expected comes from playing the answers as they are kept,
    so that it agrees with them in spite of all that was left out of them."""
    bundle, real = stored.beginnings()
    scrubber = Scrubber(real.project, bundle.sources.folder)
    kept = structs.replace(kept, date=f"{real.now:%Y-%m-%d %H:%M}")
    kept.tool_settings = tool_settings(bundle.graph)
    answers = scrubber.scrub(msgspec.to_builtins(_answers(stored, bundle, real)))
    rehearsal = Rehearsal(bundle, msgspec.convert(answers, list[Call]), strict=False)
    options = kept.options(bundle, list(files))
    result = rehearsal.perform(options)
    made = {asked.key: rehearsal.as_made(asked) for asked in rehearsal.played + rehearsal.missing}
    if made.keys() != rehearsal.calls.keys() or result.status != stored.summary().status:
        cause = "The run takes another course with its secrets and folders hidden."
        remedy = "Run it again so that nothing depends on them, and keep that run."
        raise Refused(Problem(f"{cause} {result.error or ''}".rstrip(), remedy))
    kept.calls = _in_reading_order(list(made.values()))
    expect = kept.expect = structs.replace(
        kept.expect, status=result.status, reason=result.reason, error=result.error
    )
    if expect.result is not None:
        expect.result = result.text
    if expect.tools is not None:
        expect.tools = list(rehearsal.tools.called)
    text = kept_text(kept, earlier)
    _vet(text, path, bundle, options)
    return text


def _answers(stored: StoredRun, bundle: Bundle, options: Options) -> list[Call]:
    playback = stored.recording()
    result = block(lambda: Run(bundle, options, playback=playback))
    if playback.changed or result.status != stored.summary().status:
        cause = f"Run {stored.id} no longer plays as it did. {result.error or ''}".rstrip()
        raise Refused(Problem(cause, "Run the flow again, and keep that run."))
    return [answer_of(asked) for asked in playback.played + playback.missing]


def _vet(text: str, path: Path, bundle: Bundle, options: Options) -> None:
    if redact(text) != text:
        remedy = "Take it out of there, run the flow again, and keep that run."
        raise Refused(Problem("The flow, or its test, holds one of your secrets.", remedy))
    if len(text.encode()) > MAX_BYTES:
        raise Refused(Problem("The test would be over 10 MB.", "Keep a smaller run."))
    if faults := faults_of(read_kept(path, text), bundle, options):
        raise Refused(*(Problem(fault) for fault in faults))


def _in_reading_order(calls: list[Call]) -> list[Call]:
    """Branches that ran together are told one after another."""
    first: dict[tuple[str, ...], int] = {}

    def rank(call: Call) -> list[int]:
        parts = tuple(re.sub(r"/(leg|tool)/(\d+)", r"/\1 \2", call.at).split("/"))
        return [first.setdefault(parts[: end + 1], len(first)) for end in range(len(parts))]

    return sorted(calls, key=rank)


def _copies(files: Iterable[Attachment], test: Path, scrubber: Scrubber) -> dict[Path, Attachment]:
    copies: dict[Path, Attachment] = {}
    for place, file in enumerate(files, 1):
        name = re.sub(r"[^\w. -]", "_", file.name).strip(". ")[-100:]
        binary = file.is_image or file.is_pdf
        if not name or (binary and not Path(name).suffix):
            name = f"{name or 'attachment'}{guess_extension(file.media_type) or '.txt'}"
        target = test.with_suffix(".files") / name
        target = target.with_name(f"{place}-{name}") if target in copies else target
        data = file.data if binary else scrubber.scrub(file.data.decode()).encode()
        copies[target] = Attachment(file.media_type, data, target.name)
    return copies
