"""Writes one chat completion: as chunks while it comes, or whole at its end."""

import asyncio
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing

from msgspec import Struct
from starlette.requests import Request
from starlette.responses import Response

from plait.models.messages import Json, Usage
from plait.server.responses import frame, json_response
from plait.server.serve.protocols.openai.errors import as_chat_error
from plait.server.serve.protocols.openai.request import ChatRequest
from plait.server.serve.transport import EventStream, while_connected

# Well under the minute after which proxies usually drop a silent connection.
_LONGEST_SILENCE_SECONDS = 15


class Finish(Struct):
    rest: Json
    """What no delta has held of the message."""
    reason: str
    usage: Usage
    native_reason: str | None = None
    input_details: Json | None = None


Parts = AsyncGenerator[Json | Finish, None]
"""Deltas, if the request is streamed, and then the finish."""


class Completion:
    def __init__(self, chat: ChatRequest, id: str, run: str | None = None) -> None:
        self._chat = chat
        self._run = run
        self._head = {"id": f"chatcmpl-{id}", "created": int(time.time()), "model": chat.model}

    async def respond(self, request: Request, parts: Parts) -> Response:
        """A stream waits a while for its first part, so that an early failure has its status."""
        first = asyncio.ensure_future(anext(parts))
        patience = _LONGEST_SILENCE_SECONDS if self._chat.stream else None
        try:
            await while_connected(request, asyncio.wait([first], timeout=patience))
            part = first.result() if first.done() else None
        except Exception as error:
            first.cancel()
            raise as_chat_error(error, self._run) from None
        if self._chat.stream or not isinstance(part, Finish):
            return EventStream(self._frames(first, parts))
        await parts.aclose()
        message = {"role": "assistant", "content": None} | part.rest
        choice = {"index": 0, "message": message} | _ending(part)
        whole = {"object": "chat.completion", "choices": [choice], "usage": _usage(part)}
        return json_response(self._head | whole)

    async def _frames(
        self, first: "asyncio.Future[Json | Finish]", parts: Parts
    ) -> AsyncGenerator[bytes, None]:
        async with aclosing(parts):
            try:
                yield self._chunk({"role": "assistant", "content": ""})
                part = await first
                while not isinstance(part, Finish):
                    yield self._chunk(part)
                    part = await anext(parts)
                yield self._last_frames(part)
            except Exception as error:
                yield as_chat_error(error, self._run).frame()
            finally:
                if first.cancel():
                    await asyncio.wait([first])

    def _last_frames(self, finish: Finish) -> bytes:
        if calls := finish.rest.get("tool_calls"):
            finish.rest["tool_calls"] = [{"index": i} | call for i, call in enumerate(calls)]
        frames = [self._chunk(finish.rest)] if finish.rest else []
        frames.append(self._chunk({}, _ending(finish)))
        if self._chat.stream_options and self._chat.stream_options.include_usage:
            frames.append(self._frame({"choices": [], "usage": _usage(finish)}))
        return b"".join([*frames, b"data: [DONE]\n\n"])

    def _chunk(self, delta: Json, ending: Json | None = None) -> bytes:
        choice = {"index": 0, "delta": delta} | (ending or {"finish_reason": None})
        return self._frame({"choices": [choice]})

    def _frame(self, fields: Json) -> bytes:
        return frame(self._head | {"object": "chat.completion.chunk"} | fields)


def _ending(finish: Finish) -> Json:
    native = finish.native_reason or finish.reason
    return {"finish_reason": finish.reason, "native_finish_reason": native}


def _usage(finish: Finish) -> Json:
    usage = finish.usage
    return {
        "prompt_tokens": usage.input_tokens,
        "completion_tokens": usage.output_tokens,
        "total_tokens": usage.input_tokens + usage.output_tokens,
        "prompt_tokens_details": finish.input_details,
        "cost": usage.cost_usd,
    }
