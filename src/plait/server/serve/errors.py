"""What a caller is told when a request fails. Each protocol gives it its own shape."""

import math

from plait.server.serve.logs import log, log_fault
from plait.store.database import StoreError
from plait.support.errors import PlaitError, Problem, Refused, shorten

_PASSING = (StoreError, Refused)


class Rejected(Refused):
    """Safe to show to any caller. No other error is: pass it through `rejection`."""

    def __init__(self, status: int, code: str, *problems: Problem, wait: float = 0) -> None:
        super().__init__(*problems)
        self.status = status
        self.code = code
        """For programs, such as `invalid_key`, `unknown_flow` or `rate_limit`."""
        self.headers = {"Retry-After": str(math.ceil(wait))} if wait else {}
        if status == 401:
            self.headers["WWW-Authenticate"] = "Bearer"


def reject(status: int, code: str, message: str, remedy: str = "", wait: float = 0) -> Rejected:
    return Rejected(status, code, Problem(message, remedy), wait=wait)


def malformed(error: Exception, remedy: str = "") -> Rejected:
    cause = f"The request is malformed: {shorten(str(error), 200)}."
    return reject(400, "malformed", cause, remedy)


def rejection(error: Exception) -> Rejected:
    """`error` as a caller may see it. A cause on the server's side goes to the log instead."""
    if isinstance(error, Rejected):
        return error
    log_error(error)
    if isinstance(error, _PASSING):
        remedy = "Try again later. The server's log has the cause."
        return reject(503, "unavailable", "The server cannot do this just now.", remedy, wait=5)
    return reject(500, "server_error", "The server failed.", "Its log has the cause.")


def log_error(error: Exception) -> None:
    if isinstance(error, PlaitError):
        log("unavailable" if isinstance(error, _PASSING) else "fault", "error", error=str(error))
    else:
        log_fault("fault", error)
