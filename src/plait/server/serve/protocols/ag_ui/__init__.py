"""Each flow as an AG-UI 1.0 agent, over server-sent events."""

import os
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from plait.models.messages import Json
from plait.server.responses import frame
from plait.server.serve.api import guarded
from plait.server.serve.callers import Caller
from plait.server.serve.errors import rejection
from plait.server.serve.protocols.ag_ui.input import RunInput
from plait.server.serve.protocols.ag_ui.interrupts import Pause, interrupts, pause_of, resolve
from plait.server.serve.protocols.shared import attending, parse_json
from plait.server.serve.public import Ended, Reset, RunView, Text
from plait.server.serve.service import Service
from plait.server.serve.transport import EventStream, read_body


def routes(service: Service) -> list[Route]:
    async def run_agent(request: Request) -> Response:
        caller = service.authenticate(request.headers, visitors=True)
        given = parse_json(await read_body(request, caller), RunInput)
        flow = service.flow(caller, request.path_params["flow"]).name
        if pause := pause_of(given.resume or []):
            service.read(caller, pause.run)  # It must be this caller's.
        place = pause or Pause(await service.start(caller, given.order(flow)), "")
        return EventStream(_frames(service, caller, given, place))

    return [Route("/ag-ui/{flow}", guarded(run_agent), methods=["POST"])]


async def _frames(
    service: Service, caller: Caller, given: RunInput, place: Pause
) -> AsyncGenerator[bytes, None]:
    (run, after), message = place, _Message(given.messages)
    ids = {"threadId": given.thread_id, "runId": given.run_id}
    try:
        async with attending(service, caller, run):
            started = {"type": "RUN_STARTED", "protocolVersion": "1.0", "metadata": {"run": run}}
            yield frame(started | ids)
            if after:
                await resolve(service, caller, run, given.resume or [])
            view = None  # A run that still waits has nothing new to tell.
            async with aclosing(service.follow(caller, run, after)) as events:
                async for told in events:
                    after = told.id
                    if type(told.event) is Text:
                        yield b"".join(map(frame, message.write(told.event.text)))
                    elif type(told.event) is Reset:
                        yield b"".join(map(frame, message.withdraw()))
                    elif type(told.event) is Ended:
                        view = told.event.result
        # The protocol wants a resumed run's own usage, and the run keeps only its total.
        ending = _ending(view or service.read(caller, run), ids, after, with_usage=not place.after)
        yield b"".join(map(frame, [*message.close(), ending]))
    except Exception as error:
        told_error = rejection(error)
        yield frame({"type": "RUN_ERROR", "message": str(told_error), "code": told_error.code})


class _Message:
    """The assistant's message, while it is written."""

    def __init__(self, before: list[Json]) -> None:
        self._before = before
        self._id: str | None = None

    def write(self, text: str) -> Iterator[Json]:
        if self._id is None:
            self._id = os.urandom(8).hex()
            yield {"type": "TEXT_MESSAGE_START", "messageId": self._id, "role": "assistant"}
        yield {"type": "TEXT_MESSAGE_CONTENT", "messageId": self._id, "delta": text}

    def close(self) -> Iterator[Json]:
        if self._id:
            yield {"type": "TEXT_MESSAGE_END", "messageId": self._id}
        self._id = None

    def withdraw(self) -> Iterator[Json]:
        """A client drops any message that a snapshot leaves out."""
        yield from self.close()
        yield {"type": "MESSAGES_SNAPSHOT", "messages": self._before}


def _ending(view: RunView, ids: Json, after: str, *, with_usage: bool) -> Json:
    read, written = view.usage.input_tokens, view.usage.output_tokens
    tokens = {"inputTokens": read, "outputTokens": written, "totalTokens": read + written}
    usage = {"usage": [tokens]} if with_usage else {}
    if view.status == "failed":
        return {"type": "RUN_ERROR", "message": view.error, "code": "flow_failed"} | usage
    finished: Json = {"type": "RUN_FINISHED", "outcome": {"type": "cancelled"}} | ids | usage
    finished["metadata"] = {"run": view.run, "status": view.status, "reason": view.reason}
    if view.status == "done":
        result = view.text if view.data is None else view.data
        finished |= {"outcome": {"type": "success"}, "result": result}
    elif view.status == "waiting":
        finished["outcome"] = {"type": "interrupt", "interrupts": interrupts(view, after)}
    return finished
