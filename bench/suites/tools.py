"""Searching a large project beside `grep -r`, and what the sandbox adds to a command."""

import subprocess
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench.harness import Bench, Figures
from bench.report import Row, Table

_FILES, _PER_FOLDER = 50_000, 20
_KEY_FILES = (30, 300)
_PATTERNS = {"literal": "needle_7", "regex": "def [a-z]+_77[0-9]+_needle"}


def measure(bench: Bench) -> Iterator[Table]:
    with tempfile.TemporaryDirectory(prefix="plait-bench-") as folder:
        small, large = Path(folder, "small"), Path(folder, "large")
        _populate(small, 200)
        _populate(large, _FILES)
        keyed = {count: Path(folder, f"keys{count}") for count in _KEY_FILES}
        for count, project in keyed.items():
            _add_key_files(project, count)
        time.sleep(2)  # The sandbox lists a folder afresh until it has been still for this long.
        yield _search(bench, large)
        projects = {"200 files": small, f"{_FILES:,} files": large}
        yield _sandbox(bench, projects | {f"{n} .env files": path for n, path in keyed.items()})


def _search(bench: Bench, project: Path) -> Table:
    rows = []
    for label, pattern in _PATTERNS.items():
        seconds = bench.medians(
            {
                "plait": partial(bench.drive, "plait_tools", "search", str(project), pattern),
                "grep -r": partial(_grep, project, pattern),
            }
        )["seconds"]
        ratio = {"plait ÷ grep": seconds["plait"] / seconds["grep -r"]}
        rows.append(Row(label, seconds | ratio, at_most=2))
    note = "Files of about 2 KB, in the page cache. Git ignores none of them, so both read all."
    return Table(f"Searching {_FILES:,} files, wall s", rows, note)


def _sandbox(bench: Bench, projects: dict[str, Path]) -> Table:
    rows = []
    for label, project in projects.items():
        medians = bench.medians({"plait": partial(_commands, bench, project)})
        ms = {key: each["plait"] for key, each in medians.items()}
        rows.append(Row(label, ms | {"added": ms["sandbox"] - ms["host"]}, at_most=50))
    note = (
        "The first command needs the whole project listed, which an agent's wait for its model "
        "(500 ms here) hides. Each .env file has a folder of its own, and so takes two mounts."
    )
    return Table("The command `true`, wall ms", rows, note)


def _commands(bench: Bench, project: Path) -> Figures:
    first = bench.drive("plait_tools", "after_model", str(project))
    return first | bench.drive("plait_tools", "commands", str(project))


def _add_key_files(project: Path, count: int) -> None:
    for number in range(count):
        (folder := project / f"service{number}").mkdir(parents=True)
        (folder / ".env").write_text("KEY=1\n")


def _grep(project: Path, pattern: str) -> Figures:
    began = time.perf_counter()
    subprocess.run(["grep", "-rnE", pattern, project], capture_output=True, check=True)
    return {"seconds": time.perf_counter() - began}


def _populate(project: Path, files: int) -> None:
    for number in range(files):
        folder = project / f"package{number // 1000}" / f"part{number // _PER_FOLDER}"
        folder.mkdir(parents=True, exist_ok=True)
        lines = [
            f"def handle_{number}_{n}(request):\n    return request.field\n" for n in range(40)
        ]
        if number % 1000 == 700:
            lines.append(f"def find_{number}_needle_7(): ...\n")
        (folder / f"module{number}.py").write_text("".join(lines))
    (project / ".gitignore").write_text("*.pyc\n__pycache__/\n/dist/\n.env\n")
    (project / ".env").write_text("KEY=1\n")
    subprocess.run(["git", "init", "-q", project], check=True)
