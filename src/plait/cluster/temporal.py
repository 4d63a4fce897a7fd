"""The connection to Temporal, and the sending of orders to it."""

import asyncio
import os
import re
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client
from temporalio.exceptions import (
    ApplicationError,
    ApplicationErrorCategory,
    WorkflowAlreadyStartedError,
)
from temporalio.runtime import Runtime, TelemetryConfig
from temporalio.service import RPCError, RPCStatusCode, TLSConfig

from plait.cluster import ADDRESS_VARIABLE
from plait.cluster.workflows import SILENCE_BEFORE_TAKEOVER, RunWorkflow
from plait.server.serve.logs import log
from plait.store import orders
from plait.store.database import StoreError, database
from plait.support.errors import PlaitError, Problem, Refused, shorten
from plait.support.secrets import protect, redact

PATIENCE = timedelta(seconds=5)

_ADDRESS = re.compile(r"([\w.-]+|\[[0-9a-f:]+\]):\d{1,5}", re.I)
_SECONDS_BETWEEN_LOOKS = 1
_SWITCH = {"": False, "0": False, "false": False, "1": True, "true": True}


class Temporal:
    def __init__(self, client: Client, queue: str) -> None:
        self.client = client
        self.queue = queue
        self.fault: str | None = None
        """Why it could not be reached when it was last tried."""
        self._sending: set[asyncio.Task[bool]] = set()

    @classmethod
    async def connect(cls) -> "Temporal":
        address, namespace = _setting(""), _setting("_NAMESPACE") or "default"
        if not _ADDRESS.fullmatch(address):
            cause = f"{ADDRESS_VARIABLE} is not a host and a port."
            raise Refused(Problem(cause, "Write it like 127.0.0.1:7233."))
        tls, key = _tls(), protect(_setting("_API_KEY")) or None
        queue = orders.cluster_name(database())
        try:
            async with asyncio.timeout(2 * PATIENCE.seconds):
                client = await Client.connect(
                    address,
                    namespace=namespace,
                    api_key=key,
                    tls=tls or bool(key),
                    # Its own log is not JSON, and `keep_in_step` reports an outage once.
                    runtime=Runtime(telemetry=TelemetryConfig(logging=None)),
                )
                await _ask_after(client)
        except (RuntimeError, ValueError, RPCError, TimeoutError) as error:
            if isinstance(error, RPCError) and error.status == RPCStatusCode.NOT_FOUND:
                cause = f"Temporal at {address} has no namespace '{shorten(namespace)}'."
                remedy = f"Create it, or correct {ADDRESS_VARIABLE}_NAMESPACE."
                raise Refused(Problem(cause, remedy)) from None
            raise PlaitError(
                f"Cannot reach Temporal at {address}: {_cause(error)}. Check that it is up, "
                f"{ADDRESS_VARIABLE} and the TLS settings."
            ) from None
        return cls(client, queue)

    def send(self, order: orders.Order) -> None:
        """In the background. If that fails, the order is still in the store for `keep_in_step`."""
        self._sending.add(task := asyncio.create_task(self._start(order.id)))
        task.add_done_callback(self._sending.discard)

    async def keep_in_step(self) -> None:
        """Notice outages, and send the orders that Temporal has not had or has forgotten."""
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
            try:
                await _ask_after(self.client)
            except RPCError as error:
                if not self.fault:
                    log("temporal_down", "error", error=_cause(error))
                self.fault = _cause(error)
                continue
            if self.fault:
                log("temporal_up")
            self.fault = None
            with suppress(StoreError):
                await self._send_again(orders.due(database()))

    async def _send_again(self, due: list[orders.Order]) -> None:
        if untaken := sum(not order.attempts for order in due):
            remedy = "Start `plait worker`, or one more if all are busy."
            log("runs_queued", "warning", runs=untaken, remedy=remedy)
        for order in due:
            if not await self._start(order.id):
                return
            orders.put_off(database(), order.id)

    async def _start(self, order_id: str) -> bool:
        try:
            with suppress(WorkflowAlreadyStartedError):
                await self.client.start_workflow(
                    RunWorkflow.run,
                    id=order_id,
                    task_queue=self.queue,
                    task_timeout=SILENCE_BEFORE_TAKEOVER,
                    rpc_timeout=PATIENCE,
                )
        except RPCError as error:
            log("order_delayed", "warning", order=order_id, error=_cause(error))
            return False
        return True


def try_again(cause: str) -> ApplicationError:
    """For an activity to raise. `cause` goes into Temporal's history, and is not logged."""
    return ApplicationError(cause, category=ApplicationErrorCategory.BENIGN)


async def _ask_after(client: Client) -> None:
    request = DescribeNamespaceRequest(namespace=client.namespace)
    await client.workflow_service.describe_namespace(request, timeout=PATIENCE)


def _setting(suffix: str) -> str:
    return os.environ.get(ADDRESS_VARIABLE + suffix, "").strip()


def _tls() -> TLSConfig | None:
    authority, certificate, key = map(_pem, ("_CA", "_CERT", "_KEY"))
    wanted = _SWITCH.get(_setting("_TLS").lower())
    if wanted is None:
        raise Refused(Problem(f"{ADDRESS_VARIABLE}_TLS cannot be read.", "Set it to 1 or 0."))
    if bool(certificate) != bool(key):
        cause = f"{ADDRESS_VARIABLE}_CERT and {ADDRESS_VARIABLE}_KEY go together."
        raise Refused(Problem(cause, "Set both, or neither."))
    if not (wanted or authority or certificate):
        return None
    return TLSConfig(authority, client_cert=certificate, client_private_key=key)


def _pem(suffix: str) -> bytes | None:
    if not (path := _setting(suffix)):
        return None
    try:
        return Path(path).expanduser().read_bytes()
    except OSError as error:  # The value is not shown: it may be the key itself.
        cause = f"{ADDRESS_VARIABLE}{suffix} cannot be read: {error.strerror}."
        raise Refused(Problem(cause, "Set it to the path of a PEM file.")) from None


def _cause(error: Exception) -> str:
    """A transport error is a nest of Rust values, whose last message is the one that tells."""
    text = str(error) or "it does not answer"
    messages = re.findall(r'(?:message: "|error: (?=Invalid))([^"}]+)', text)
    return redact(shorten(messages[-1] if messages else text, 200)).rstrip(".")
