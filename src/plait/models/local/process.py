"""Plait's end of a worker process. Any thread or event loop may wait on it."""

import asyncio
import atexit
import contextlib
import signal
import subprocess
import threading
from collections import deque
from typing import IO

import msgspec

from plait.models.local.reports import Failed, Job, Progress, Ready, Report
from plait.models.model import ModelError
from plait.support.progress import OnProgress
from plait.support.workers import send, start_python

_POLL_SECONDS = 0.02
_LOG_LINES_SHOWN = 4


class Worker:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.ended = False
        self._outcome: Ready | Failed | None = None
        self._progress: list[Progress] = []
        self._log: deque[str] = deque(maxlen=_LOG_LINES_SHOWN)
        self._waiting: set[object] = set()
        self._process = start_python("-m", "plait.models.local.worker", stderr=subprocess.PIPE)
        atexit.register(self.stop)
        threading.Thread(target=self._attend, daemon=True).start()

    async def ready(self, on_progress: OnProgress) -> Ready:
        """Wait for the job. If everyone who waits for it is cancelled, so is the job."""
        ticket = object()
        self._waiting.add(ticket)
        shown = max(len(self._progress) - 1, 0)
        try:
            settled = self._outcome or self.ended
            while not settled:
                await asyncio.sleep(_POLL_SECONDS)
                settled = self._outcome or self.ended  # Read first, so no last report is missed.
                for progress in self._progress[shown:]:
                    on_progress(progress.label, progress.done, progress.total)
                    shown += 1
        finally:
            self._waiting.remove(ticket)
            if not (self._outcome or self._waiting):
                self.stop()
        if isinstance(self._outcome, Failed):
            raise ModelError(self._outcome.message, self._outcome.kind)
        if self._outcome is None:
            raise self.death()
        return self._outcome

    def stop(self) -> None:
        self.ended = True
        self._process.kill()

    def death(self) -> ModelError:
        """Why the process ended unasked."""
        code = self._process.returncode or 0
        cause = f"{signal.strsignal(-code)}; is memory short?" if code < 0 else f"exit code {code}"
        message = f"The process that runs {self.job.name} ended unexpectedly ({cause})."
        return ModelError(" ".join([message, *self._log]), "unavailable")

    def _attend(self) -> None:
        """Standard input stays open: its closing tells the worker that Plait is gone."""
        process, outcome = self._process, None
        assert process.stdin and process.stdout and process.stderr
        logger = threading.Thread(target=self._keep_log, args=(process.stderr,), daemon=True)
        logger.start()
        with contextlib.suppress(BrokenPipeError, msgspec.DecodeError), process:
            send(process.stdin, self.job)
            for report in map(msgspec.json.Decoder(Report).decode, process.stdout):
                if isinstance(report, Progress):
                    self._progress.append(report)
                elif isinstance(report, Ready):
                    self._outcome = report
                else:
                    outcome = report
            logger.join()
        if outcome:
            self._outcome = Failed(" ".join([outcome.message, *self._log]), outcome.kind)
        self.ended = True
        atexit.unregister(self.stop)

    def _keep_log(self, pipe: IO[bytes]) -> None:
        for line in pipe:
            self._log.append(line.decode(errors="replace").strip())
