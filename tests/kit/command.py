"""Runs the installed `plait` command."""

import json
import subprocess
import sys
from pathlib import Path

PLAIT = str(Path(sys.executable).with_name("plait"))


class Command:
    def __init__(self):
        self._started = []

    def __call__(self, *arguments, stdin="", **options):
        command = [PLAIT, *map(str, arguments)]
        done = subprocess.run(command, input=stdin, capture_output=True, text=True, **options)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)

    def start(self, *arguments, inside=(), **options):
        """`inside` is a command that runs it, such as a sandbox."""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [*inside, PLAIT, *map(str, arguments)]
        process = subprocess.Popen(command, text=True, **pipes | options)
        self._started.append(process)
        return process

    def close(self):
        for process in self._started:
            with process:
                process.kill()
