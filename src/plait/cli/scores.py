"""Verdicts on a terminal, as JSON and as JUnit XML."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from time import perf_counter

import click
from msgspec import structs

from plait.cli.text import inert, show_json
from plait.cli.wording import brief, dim, duration, mark, spent
from plait.support.errors import Problem, Refused
from plait.support.files import write_atomically
from plait.support.money import money
from plait.support.secrets import redact
from plait.testing.verdict import Verdict

_COLOURS = {"- ": "red", "+ ": "green"}


class Scoreboard:
    def __init__(self, junit: Path | None, *, as_json: bool) -> None:
        if junit and junit.exists() and junit.suffix.lower() != ".xml":
            remedy = "Name the report like --junit report.xml."
            raise Refused(Problem(f"{junit} exists, and is not an XML file.", remedy))
        self._junit = junit
        self._as_json = as_json
        self._began = perf_counter()

    def tell(self, verdict: Verdict) -> Verdict:
        verdict.faults = [redact(fault) for fault in verdict.faults]
        self._print(_story(verdict))
        return verdict

    def advise(self, advice: str) -> None:
        self._print(f"\n{dim(advice)}")

    @contextmanager
    def progress(self, total: int) -> Iterator[Callable[[Verdict], object]]:
        """Verdicts are told as they come, above a bar if there is a terminal."""
        if not sys.stderr.isatty():
            yield self.tell
            return
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

        columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
        console = Console(stderr=True)
        with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
            task = bar.add_task("", total=total)

            def tell(verdict: Verdict) -> None:
                bar.stop()
                self.tell(verdict)
                bar.advance(task)
                bar.start()

            yield tell

    def compare(self, verdicts: Sequence[Verdict]) -> None:
        by_model: dict[str, list[Verdict]] = {}
        for verdict in verdicts:
            by_model.setdefault(verdict.model or "(the flow's own)", []).append(verdict)
        rows = [("model", "passed", "pass rate", "cost", "median time")]
        for model, own in by_model.items():
            passed = sum(not each.faults for each in own)
            # Rounded down, so that 100% means all.
            score = f"{passed}/{len(own)}", f"{100 * passed // len(own)}%"
            time = duration(median(each.seconds for each in own))
            rows.append((brief(model), *score, _cost(own), time))
        width = max(len(row[0]) for row in rows)
        lines = [name.ljust(width) + "".join(c.rjust(13) for c in cells) for name, *cells in rows]
        self._print("\n".join(["", click.style(lines[0], bold=True), *lines[1:]]))
        if judging := sum(each.judging.cost_usd or 0 for each in verdicts):
            self._print(dim(f"The judge cost {money(judging)} more."))

    def close(self, verdicts: Sequence[Verdict], passed: str = "passed") -> int:
        """Returns the exit code."""
        damaged = sum(each.damaged for each in verdicts)
        failed = sum(bool(each.faults) for each in verdicts) - damaged
        counts = {passed: len(verdicts) - failed - damaged, "failed": failed, "damaged": damaged}
        tally = ", ".join(f"{count:,} {word}" for word, count in counts.items() if count)
        tally = click.style(tally, fg="red" if failed or damaged else "green", bold=True)
        self._print(f"\n{tally}  {dim(duration(perf_counter() - self._began))}")
        if self._as_json:
            show_json([{"passed": not each.faults} | structs.asdict(each) for each in verdicts])
        if self._junit:
            from plait.testing.junit import junit_xml

            self._junit.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self._junit, junit_xml(verdicts))
        return 2 if damaged else 1 if failed else 0

    def _print(self, text: str) -> None:
        if not self._as_json:
            click.echo(text)


def _story(verdict: Verdict) -> str:
    head = f"{mark('failed' if verdict.faults else 'done')} {brief(verdict.name, 300)}"
    if verdict.run:
        head += f"  {dim(duration(verdict.seconds), *spent(verdict.usage), f'run {verdict.run}')}"
    lines = [line for fault in verdict.faults for line in inert(fault).split("\n")]
    return "\n".join([head, *(f"    {click.style(x, fg=_COLOURS.get(x[:2]))}" for x in lines)])


def _cost(verdicts: Sequence[Verdict]) -> str:
    if any(each.usage.input_tokens and each.usage.cost_usd is None for each in verdicts):
        return "unknown"
    return money(sum(each.usage.cost_usd or 0 for each in verdicts))
