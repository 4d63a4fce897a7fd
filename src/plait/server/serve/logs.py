"""The server's log: one JSON object a line, on standard error. It never holds a message's text."""

import logging
import sys
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any, Literal

import msgspec

from plait.support.secrets import redact

Level = Literal["info", "warning", "error"]

calling: ContextVar[str | None] = ContextVar("calling", default=None)
"""Who made the request that is being answered."""

_encode = msgspec.json.Encoder(enc_hook=str).encode


def log(event: str, level: Level = "info", **fields: Any) -> None:
    told = {
        name: redact(value).encode(errors="replace").decode() if type(value) is str else value
        for name, value in fields.items()
        if value is not None
    }
    line = _encode({"time": datetime.now(UTC), "level": level, "event": event, **told})
    try:
        sys.stderr.write(f"{line.decode()}\n")
    except OSError:  # A full disk or a closed pipe must not take the runs with it.
        return


def log_fault(event: str, error: BaseException, **fields: Any) -> None:
    log(event, "error", **fields, error="".join(traceback.format_exception(error)))


def adopt_libraries() -> None:
    """Have what libraries log come out in the same form."""
    logging.captureWarnings(True)
    logging.getLogger().addHandler(_Adopter())


class _Adopter(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        level: Level = "info"
        if record.levelno >= logging.WARNING:
            level = "error" if record.levelno >= logging.ERROR else "warning"
        log(record.name, level, message=self.format(record))
