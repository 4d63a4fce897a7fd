"""Python processes beside Plait, for work that may crash, hang or use up memory.

Messages are lines of JSON. The end of a worker's input tells it that Plait has left.
"""

import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from typing import IO

import msgspec

from plait.support.threads import in_thread


def start_python(*arguments: str, stderr: int = subprocess.DEVNULL) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        # -P keeps files in the working folder from standing in for modules.
        [sys.executable, "-P", *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=stderr,
        start_new_session=True,  # The terminal's Ctrl-C is for Plait alone.
    )


def take_output() -> IO[bytes]:
    """In a worker: the pipe for its messages. What libraries print goes to standard error."""
    pipe = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    return pipe


def send(pipe: IO[bytes], message: object) -> None:
    pipe.write(msgspec.json.encode(message) + b"\n")
    pipe.flush()


class Worker:
    """One that answers each request with a line. End it with `kill` or `dismiss`."""

    def __init__(self, *arguments: str) -> None:
        self._process = start_python(*arguments)

    async def ask(self, request: object) -> bytes:
        """The answer, which is empty or cut short if the worker died."""
        return await in_thread(self._exchange, request)

    async def kill(self) -> None:
        self._process.kill()
        await in_thread(self._clear_up)

    def dismiss(self) -> None:
        """End its input, and leave it to finish by itself."""
        threading.Thread(target=self._clear_up, daemon=True).start()

    def _exchange(self, request: object) -> bytes:
        assert self._process.stdin and self._process.stdout
        with suppress(BrokenPipeError):
            # Unlike msgspec, json can spell a file name that is not UTF-8.
            send(self._process.stdin, msgspec.Raw(json.dumps(request)))
            return self._process.stdout.readline()
        return b""

    def _clear_up(self) -> None:
        assert self._process.stdin and self._process.stdout
        with suppress(BrokenPipeError):
            self._process.stdin.close()
        self._process.wait()
        self._process.stdout.close()
