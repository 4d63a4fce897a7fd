"""What suites share: a model server, the peers' environments, scratch homes and sampling."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

Figures = dict[str, float]

ROOT = Path(__file__).parents[1]
PLAIT = str(Path(sys.executable).with_name("plait"))
_ENVIRONMENT = {
    "PYTHONDONTWRITEBYTECODE": "",  # Otherwise a cold start measures compilation.
    "NO_PROXY": "127.0.0.1",
    "DO_NOT_TRACK": "true",
    "AGNO_TELEMETRY": "false",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "LANGSMITH_TRACING": "false",
}


@dataclass(frozen=True)
class Bench:
    model_url: str
    """The base URL of the paced model."""
    repeats: int
    peers: frozenset[str]
    """The other runtimes that were asked for."""

    def medians(self, samplers: Mapping[str, Callable[[], Figures]]) -> dict[str, Figures]:
        """By figure and then by sampler. They take turns, so a busy moment falls on all alike."""
        samples: dict[str, dict[str, list[float]]] = {}
        for repeat in range(1, self.repeats + 1):
            print(f"{repeat}/{self.repeats}: {', '.join(samplers)}", file=sys.stderr)
            for name, sample in samplers.items():
                for key, value in sample().items():
                    samples.setdefault(key, {}).setdefault(name, []).append(value)
        return {
            key: {name: median(series) for name, series in by_name.items()}
            for key, by_name in samples.items()
        }

    @contextmanager
    def scratch_home(self) -> Iterator[dict[str, str]]:
        """The environment for a timed process, with an empty `$PLAIT_HOME`."""
        with tempfile.TemporaryDirectory(prefix="plait-bench-") as home:
            yield os.environ | _ENVIRONMENT | {"PLAIT_HOME": home, "BENCH_BASE_URL": self.model_url}

    def drive(self, driver: str, *arguments: str, python: str = sys.executable) -> Figures:
        """Run a module of `bench.drivers` in a fresh process and home, and return its figures."""
        with self.scratch_home() as environment:
            return run_driver(python, driver, environment, *arguments)


def run_driver(python: str, driver: str, environment: dict[str, str], *arguments: str) -> Figures:
    command = [python, "-m", f"bench.drivers.{driver}", *arguments]
    output = subprocess.check_output(command, cwd=ROOT, env=environment)
    figures: Figures = json.loads(output.splitlines()[-1])
    return figures


def python_with(requirements: str | None) -> str:
    """An interpreter that has `bench/requirements/NAME.txt` installed; Plait's own for None."""
    if requirements is None:
        return sys.executable
    pins = ROOT / "bench" / "requirements" / f"{requirements}.txt"
    venv = ROOT / ".venvs" / requirements
    installed = venv / pins.name
    if not installed.exists() or installed.read_text() != pins.read_text():
        print(f"Installing {requirements} in {venv}", file=sys.stderr)
        uv = [sys.executable, "-m", "uv", "--quiet"]
        subprocess.check_call([*uv, "venv", "--clear", "--python", sys.executable, venv])
        subprocess.check_call([*uv, "pip", "install", "--python", venv, "-r", pins])
        installed.write_text(pins.read_text())
    return str(venv / "bin" / "python")


@contextmanager
def served(flows: Path, environment: dict[str, str]) -> Iterator[tuple[int, str, str]]:
    """Runs `plait serve` with one account, and yields its process id, address and key."""
    with Path(environment["PLAIT_HOME"], "log").open("w") as log:
        options: dict[str, Any] = {"env": environment, "stderr": log, "text": True}
        add = [PLAIT, "accounts", "add", "bench", "--max-runs", "10000"]
        key = subprocess.check_output(add, **options).strip()
        serve = [PLAIT, "serve", str(flows), "--port", "0"]
        with subprocess.Popen(serve, stdout=subprocess.PIPE, **options) as server:
            try:
                assert server.stdout
                yield server.pid, server.stdout.readline().strip(), key
            finally:
                server.kill()


@contextmanager
def paced_model() -> Iterator[str]:
    """Serves `bench.paced_model` from another process, and yields its base URL."""
    command = [sys.executable, "-m", "bench.paced_model"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().strip()
        finally:
            server.kill()
