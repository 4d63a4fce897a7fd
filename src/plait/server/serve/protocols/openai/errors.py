"""Errors as OpenAI's clients read them."""

from dataclasses import dataclass, field
from typing import Any

from starlette.responses import Response

from plait.server.responses import frame, json_response
from plait.server.serve.errors import rejection
from plait.support.errors import shorten

_TYPES = {
    401: "authentication_error",
    402: "insufficient_quota",
    403: "permission_error",
    429: "rate_limit_error",
}
_CODES = {
    "invalid_key": "invalid_api_key",
    "unknown_flow": "model_not_found",
    "rate_limit": "rate_limit_exceeded",
}
_PASSING = (429, 503)


@dataclass(eq=False)
class ChatError(Exception):
    status: int
    message: str
    code: str | None = None
    param: str | None = None
    run: str | None = None
    headers: dict[str, str] = field(default_factory=dict)

    def response(self) -> Response:
        # Untold, the official clients try a 409 or a 5xx again, and so would run the flow again.
        should_retry = self.status in _PASSING and not self.run
        headers = {"X-Should-Retry": str(should_retry).lower()} | self.headers
        return json_response(self._body(), self.status, headers)

    def frame(self) -> bytes:
        """For a stream that has begun, and so has sent its status."""
        return frame(self._body(status_code=self.status))

    def _body(self, **more: int) -> dict[str, Any]:
        usual = "server_error" if self.status >= 500 else "invalid_request_error"
        error = {"message": self.message, "type": _TYPES.get(self.status, usual)}
        run = {"run": self.run} if self.run else {}
        return {"error": error | {"param": self.param, "code": self.code} | run | more}


def as_chat_error(error: Exception, run: str | None = None) -> ChatError:
    if isinstance(error, ChatError):
        error.run = error.run or run
        return error
    told = rejection(error)
    status = 400 if told.status == 422 else told.status
    return ChatError(status, str(told), _CODES.get(told.code, told.code), None, run, told.headers)


def unknown_model(name: str) -> ChatError:
    message = f"This server has no model '{shorten(name)}' for you. GET /v1/models lists them."
    return ChatError(404, message, "model_not_found", "model")
