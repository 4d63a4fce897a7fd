"""The two forms in which the studio and served flows answer: JSON, and events of JSON."""

from collections.abc import Mapping
from typing import Any

import msgspec
from starlette.responses import Response


def json_response(
    content: Any, status: int = 200, headers: Mapping[str, str] | None = None
) -> Response:
    return Response(msgspec.json.encode(content), status, headers, "application/json")


def frame(content: Any) -> bytes:
    """One server-sent event."""
    return b"data: %b\n\n" % msgspec.json.encode(content)
