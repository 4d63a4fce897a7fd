"""Runs a program within bounds of time and output, and leaves nothing of it running."""

import asyncio
import os
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

from plait.support.threads import in_thread

KEPT_BYTES = 45_000
"""Of the start of the output, and again of its end."""
MAX_OUTPUT_BYTES = 200_000_000

_CHUNK = 1 << 16
_DYING_SECONDS = 1


class Transcript:
    """The start and the end of a program's output, in bounded memory."""

    def __init__(self, whole_up_to: int = 2 * KEPT_BYTES) -> None:
        self.size = 0
        self._whole_up_to = whole_up_to
        self._kept = bytearray()

    def add(self, chunk: bytes) -> None:
        self._kept += chunk
        self.size += len(chunk)
        if not self.is_whole:
            del self._kept[KEPT_BYTES:-KEPT_BYTES]

    @property
    def is_whole(self) -> bool:
        return self.size <= self._whole_up_to

    def text(self) -> str:
        return self._kept.decode(errors="replace") if self.is_whole else self.ends()

    def ends(self) -> str:
        kept = self._kept
        if (missing := self.size - 2 * KEPT_BYTES) > 0:
            gap = f"\n[Cut: {missing:,} bytes are left out here.]\n".encode()
            kept = kept[:KEPT_BYTES] + gap + kept[-KEPT_BYTES:]
        return kept.decode(errors="replace")


async def run_program(
    command: Sequence[str],
    transcript: Transcript,
    *,
    folder: Path,
    environment: Mapping[str, str],
    given: str,
    seconds: float,
    contained: bool,
) -> str | None:
    """Returns what went wrong, if anything did. Output and errors go to `transcript`.

    `contained` says that the program outlives all its descendants, as bubblewrap does.
    """
    with TemporaryFile() as source:
        source.write(given.encode())
        source.seek(0)
        process = subprocess.Popen(
            command,
            stdin=source,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=folder,
            env=environment,
            start_new_session=True,  # It also has no terminal to read from or type into.
        )
    assert process.stdout
    loop, pipe = asyncio.get_running_loop(), process.stdout.fileno()

    def read() -> bool:
        try:
            chunk = os.read(pipe, _CHUNK)
        except BlockingIOError:
            return False
        transcript.add(chunk)
        if not chunk or transcript.size > MAX_OUTPUT_BYTES:
            loop.remove_reader(pipe)
            if chunk:
                _end(process, contained)
            return False
        return True

    with process.stdout:
        try:
            os.set_blocking(pipe, False)
            loop.add_reader(pipe, read)
            async with asyncio.timeout(seconds):
                code = await in_thread(process.wait)
            fault = f"Exit code {code}." if code else None
        except TimeoutError:
            fault = f"Timed out after {seconds:g} s, and was stopped."
        finally:
            loop.remove_reader(pipe)
            _end(process, contained)
        while read():
            pass
    if transcript.size > MAX_OUTPUT_BYTES:
        fault = f"Stopped after {MAX_OUTPUT_BYTES // 1_000_000} MB of output."
    return fault


def _end(process: subprocess.Popen[bytes], contained: bool) -> None:
    """Synchronous, so that a second Stop cannot interrupt it."""
    if process.returncode is None:
        if not contained:
            with suppress(OSError):  # So that the family does not grow while it is listed.
                os.killpg(process.pid, signal.SIGSTOP)
        family = children(process.pid) if contained else list(_descendants(process.pid))
        for pid in family:
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL)
        deadline = time.monotonic() + _DYING_SECONDS
        while contained and family and process.poll() is None and time.monotonic() < deadline:
            time.sleep(0.001)
    with suppress(OSError):
        os.killpg(process.pid, signal.SIGKILL)


def _descendants(pid: int) -> Iterator[int]:
    """Finds those that have left the process group, too."""
    pending = children(pid)
    while pending:
        yield (child := pending.pop())
        pending += children(child)


def children(pid: int) -> list[int]:
    """Only Linux lists them."""
    found: list[int] = []
    with suppress(OSError):
        for task in Path(f"/proc/{pid}/task").iterdir():
            with suppress(OSError):
                found += map(int, (task / "children").read_text().split())
    return found
