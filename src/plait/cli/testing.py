"""The three things that `plait test` does: play, record again, and evaluate."""

import asyncio
import signal
from collections.abc import Sequence
from pathlib import Path

import click

from plait.api.options import RunOptions
from plait.api.stored import StoredRun
from plait.cli.driving import drive
from plait.cli.scores import Scoreboard
from plait.cli.text import inert
from plait.engine.run import Run
from plait.support.errors import Problem, Refused
from plait.testing.finding import files_under, is_case_file, is_kept_test
from plait.testing.kept import read_kept
from plait.testing.offline import Flows, play
from plait.testing.verdict import Verdict


def find(paths: Sequence[Path], *, live: bool) -> list[Path]:
    files: list[Path] = []
    for path in paths:
        wanted = is_case_file if live else is_kept_test
        found = list(filter(wanted, files_under(path))) if path.is_dir() else [path]
        where = "this folder" if path == Path() else path
        if not found and live:
            remedy = "Name the file, or call it NAME.cases.csv, .cases.jsonl or .cases.yaml."
            raise Refused(Problem(f"There are no cases in {where}.", remedy))
        if not found:
            remedy = "`plait keep RUN FILE` makes one. Cases need --live."
            raise Refused(Problem(f"There are no kept tests in {where}.", remedy))
        if not live and path.suffix.lower() in (".csv", ".jsonl"):
            remedy = "Run them with `plait test --live FILE --flow FLOW`."
            raise Refused(Problem("These cases need real models.", remedy, file=str(path)))
        files += found
    return list({file.resolve(): file for file in files}.values())


def play_all(files: Sequence[Path], flows: Flows, board: Scoreboard) -> int:
    verdicts = [board.tell(play(file, flows)) for file in files]
    if any(each.faults and not each.damaged for each in verdicts):
        board.advise("If the change is meant, record again with `plait test --update FILE`.")
    elif dated := [each.file for each in verdicts if each.dated]:
        which = f"{dated[0]} and {len(dated) - 1} more" if dated[1:] else dated[0]
        board.advise(f"An earlier release's rules played {which}. `--update` brings today's.")
    return board.close(verdicts)


def update(files: Sequence[Path], flows: Flows, board: Scoreboard, given: RunOptions) -> int:
    for file in files:  # A damaged file is found before any money is spent.
        read_kept(file)
    verdicts = []
    for file in files:
        verdicts.append(verdict := board.tell(_record(file, flows, given)))
        if (budget := given.get("budget")) is not None:
            given["budget"] = max(budget - (verdict.usage.cost_usd or 0), 0)
    return board.close(verdicts, passed="recorded")


def _record(file: Path, flows: Flows, given: RunOptions) -> Verdict:
    from plait.testing.again import start_again
    from plait.testing.keep import keep_again

    kept, verdict = read_kept(file), Verdict(str(file), [])
    runs: list[Run] = []

    def start() -> Run:
        runs.append(start_again(kept, file, flows.of(file, kept.flow), given))
        return runs[0]

    click.secho(inert(f"Recording {file}"), bold=True, err=True)
    try:
        drive(start, as_json=False)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        [run] = runs
        if run.result.status == "stopped":
            raise KeyboardInterrupt
        verdict.run, verdict.usage, verdict.seconds = run.id, run.result.usage, run.seconds
        keep_again(StoredRun(run.id, flows.functions.values()), kept, file)
    except Refused as refusal:
        verdict.faults = [str(refusal), "The file is as it was."]
    return verdict


def evaluate(
    files: Sequence[Path],
    flows: Flows,
    board: Scoreboard,
    given: RunOptions,
    *,
    flow: Path | None,
    models: Sequence[str],
    judge: str | None,
    concurrency: int | None,
) -> int:
    from plait.testing.live import Evaluation, trials_in

    names: list[str | None] = list(dict.fromkeys(models)) or [None]
    trials = [trial for file in files for trial in trials_in(file, flows, flow, names)]
    evaluation = Evaluation(trials, given, judge, concurrency or Evaluation.concurrency)
    evaluation.check()
    with board.progress(len(trials)) as tell:
        verdicts = asyncio.run(evaluation.run(tell))
    board.compare(verdicts)
    return board.close(verdicts)
