"""The process that fetches and serves a model.

Apart from Plait, it can be stopped at any instant, and a crash in native code costs no run.
"""

import logging
import os
import sys
import threading
import time
from typing import IO

import msgspec

from plait.models.local.cache import fetch
from plait.models.local.reports import Failed, Job, Progress, Ready, Report
from plait.models.model import ModelError
from plait.support.errors import describe
from plait.support.workers import send, take_output

_SECONDS_BETWEEN_REPORTS = 0.1


class _Reporter:
    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe = pipe
        self._label = ""
        self._due = 0.0

    def send(self, report: Report) -> None:
        send(self._pipe, report)

    def progress(self, label: str, done: int, total: int | None) -> None:
        if label != self._label or done == total or time.monotonic() >= self._due:
            self._label, self._due = label, time.monotonic() + _SECONDS_BETWEEN_REPORTS
            self.send(Progress(label, done, total))


def _end_with_plait() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def _work(job: Job, reporter: _Reporter) -> None:
    weights, path = fetch(job.name, reporter.progress)
    label = f"Loading {weights}"
    reporter.progress(label, 0, None)
    # Threads that spin while they wait are slower as soon as anything else wants a core.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    from plait.models.local.server import Server

    server = Server(path, job.key)
    ready = Ready(str(weights), f"{server.address}/v1", server.tool_protocol())
    reporter.progress(label, 1, 1)
    reporter.send(ready)
    threading.Event().wait()


def main() -> None:
    reporter = _Reporter(take_output())
    logging.disable(logging.WARNING)
    job = msgspec.json.decode(sys.stdin.buffer.readline(), type=Job)
    threading.Thread(target=_end_with_plait, daemon=True).start()
    try:
        _work(job, reporter)
    except ModelError as error:
        reporter.send(Failed(str(error), error.kind))
    except Exception as error:
        reporter.send(Failed(f"Could not prepare {job.name}: {describe(error)}", "invalid"))


if __name__ == "__main__":
    main()
