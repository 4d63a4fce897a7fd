"""Runs a flow on a request that is signed as Standard Webhooks lays down."""

import hmac
import re
import time
from base64 import b64encode
from collections.abc import Mapping

from msgspec import Struct
from starlette.requests import Request
from starlette.responses import Response

from plait.server.responses import json_response
from plait.server.serve.callers import TRIGGER
from plait.server.serve.deploy import signing_key
from plait.server.serve.errors import reject
from plait.server.serve.order import Order
from plait.server.serve.service import Service
from plait.server.serve.transport import read_body

PATH = "/hooks/{flow}"
HEADERS = {
    "webhook-id": r"^[!-~]{1,200}$",
    "webhook-timestamp": r"^[0-9]{1,12}$",
    "webhook-signature": r"^[ -~]{1,2000}$",
}

_TOLERANCE_SECONDS = 300


class Accepted(Struct):
    run: str


async def receive_webhook(service: Service, request: Request) -> Response:
    """Run a flow with the body as its message. A delivery that is sent again gets the same run."""
    flow = service.shelf.flows.get(request.path_params["flow"])
    if flow is None or not flow.start.webhook:
        remedy = "Check the flow's name, and that its input node has 'webhook'."
        raise reject(404, "unknown_flow", "There is no such webhook.", remedy)
    delivery = _read_delivery(request.headers)
    body = await read_body(request, TRIGGER)
    _verify(request.headers, body, signing_key(flow.start.webhook))
    try:
        message = body.decode("utf-8-sig") or None
    except UnicodeDecodeError:
        raise reject(400, "malformed", "The body is not UTF-8 text.", "Send text.") from None
    order = Order(flow=flow.name, message=message, timezone=flow.start.timezone)
    run = await service.start(TRIGGER, order, f"webhook/{flow.name}/{delivery}")
    return json_response(Accepted(run), 202)


def _read_delivery(headers: Mapping[str, str]) -> str:
    """Its id. A replay is either too old, or has an id that has started its run already."""
    for name, pattern in HEADERS.items():
        if not re.fullmatch(pattern, headers.get(name, "")):
            cause = f"The header {name} is missing or malformed."
            raise reject(401, "bad_signature", cause, "Sign it as Standard Webhooks lays down.")
    if abs(time.time() - int(headers["webhook-timestamp"])) > _TOLERANCE_SECONDS:
        cause = "The webhook-timestamp is over five minutes from the server's time."
        raise reject(401, "bad_signature", cause, "Sign it afresh, and check both clocks.")
    return headers["webhook-id"]


def _verify(headers: Mapping[str, str], body: bytes, key: bytes) -> None:
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    expected = f"v1,{b64encode(hmac.digest(key, signed, 'sha256')).decode()}"
    if not any(
        hmac.compare_digest(each, expected) for each in headers["webhook-signature"].split()
    ):
        remedy = "Sign the body exactly as it is sent, with the flow's secret."
        raise reject(401, "bad_signature", "The signature is wrong.", remedy)
