"""How quickly the command answers and stops, and how much it takes to install."""

import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from bench.harness import PLAIT, ROOT, Bench, Figures
from bench.report import Row, Table

_MODELS = "models: {{m: {{api: openai-chat, base_url: '{url}', model_id: bench-r1-p1-c20-d0}}}}"
_ROWS = {
    "help": ("plait --help, s", 0.3),
    "check": ("plait check, an example, s", 0.3),
    "check_2000": ("plait check, 2,000 agents, s", None),
    "check_20000": ("plait check, 20,000 agents, s", None),
    "run": ("plait run, one tool round, s", None),
    "stop": ("Ctrl-C until the model's connection closes, ms", 100),
}


def measure(bench: Bench) -> Iterator[Table]:
    medians = bench.medians({"plait": partial(_sample, bench)})
    rows = [Row(label, medians[key], at_most=most) for key, (label, most) in _ROWS.items()]
    rows += [
        Row("Base install, MiB", {"plait": _install_size()}, at_most=120),
        Row("With all its bytecode, MiB", {"plait": _install_size("--compile-bytecode")}),
    ]
    yield Table("The command", rows)


def _sample(bench: Bench) -> Figures:
    with bench.scratch_home() as environment:
        home = Path(environment["PLAIT_HOME"])
        (home / "models.yaml").write_text(_MODELS.format(url=bench.model_url))
        example = ROOT / "examples/calculator.yaml"
        commands: dict[str, list[str | Path]] = {
            "help": ["--help"],
            "check": ["check", example],
            "run": ["run", example],
        }
        for words in commands.values():  # Once first, for the bytecode and the store.
            _time(words, environment)
        for size in (2_000, 20_000):
            commands[f"check_{size}"] = ["check", _chain(home, size)]
        figures = {name: _time(words, environment) for name, words in commands.items()}
        return figures | {"stop": _stop_delay(example, environment) * 1e3}


def _time(words: list[str | Path], environment: dict[str, str]) -> float:
    start = time.perf_counter()
    subprocess.run([PLAIT, *words], env=environment, check=True, capture_output=True)
    return time.perf_counter() - start


def _chain(folder: Path, size: int) -> Path:
    nodes = [f"  n{n}: {{type: agent, prompt: Do step {n}.}}" for n in range(1, size)]
    wires = [f"  - n{n - 1} -> n{n}" for n in range(1, size)]
    lines = ["plait: 1", "nodes:", "  n0: {type: input}", *nodes, "wires:", *wires]
    (path := folder / f"{size}.yaml").write_text("\n".join(lines))
    return path


def _stop_delay(flow: Path, environment: dict[str, str]) -> float:
    delays: list[float] = []

    class Interrupter(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["Content-Length"]))
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/event-stream\r\n\r\n")
            self.wfile.write(b'data: {"choices": [{"delta": {"content": "Half"}}]}\n\n')
            time.sleep(0.1)
            start = time.perf_counter()
            process.send_signal(signal.SIGINT)
            self.rfile.read()
            delays.append(time.perf_counter() - start)

    with HTTPServer(("127.0.0.1", 0), Interrupter) as server:
        models = _MODELS.format(url=f"http://127.0.0.1:{server.server_port}")
        Path(environment["PLAIT_HOME"], "models.yaml").write_text(models)
        command = [PLAIT, "run", str(flow), "--json"]
        with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
            server.handle_request()
    return delays[0]


def _install_size(*flags: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        pins = ["--constraint", str(ROOT / "requirements/dev.txt")]
        install = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--target", folder]
        subprocess.check_call([*install, "--python", sys.executable, *pins, *flags, ROOT])
        return sum(f.stat().st_size for f in Path(folder).rglob("*") if f.is_file()) / 2**20
