"""A lent model behind the chat endpoint: `relay/NAME`."""

import asyncio
import os

from starlette.requests import Request
from starlette.responses import Response

from plait.engine.budget import Exhausted
from plait.engine.credits import is_metered
from plait.models import messages
from plait.models.failures import NO_CREDITS
from plait.models.messages import Json, Reasoning, Reply
from plait.models.model import DeltaKind, ModelError
from plait.models.providers import RELAY
from plait.models.remote import RemoteModel
from plait.server.serve.callers import Caller
from plait.server.serve.logs import log
from plait.server.serve.protocols.openai.completion import Completion, Finish, Parts
from plait.server.serve.protocols.openai.errors import ChatError, unknown_model
from plait.server.serve.protocols.openai.lent_errors import told_of
from plait.server.serve.protocols.openai.lent_request import (
    SEAL_FORMAT,
    LentRequest,
    neutral_request,
)
from plait.server.serve.relay.lending import call_lent, lent_model
from plait.server.serve.relay.seals import seal
from plait.server.serve.service import Service
from plait.store.accounts import Account

_FIELDS: dict[DeltaKind, str] = {"reasoning": "reasoning_content", "message": "content"}
_USUAL_CONTEXT = 128_000


def describe_lent(model: RemoteModel) -> Json:
    """In OpenRouter's words. The rates are the highest, so that a caller's budget holds."""
    rates = model.highest_rates(model.context or _USUAL_CONTEXT) or ()
    takes = {"temperature": model.accepts_temperature, "tools": model.entry.tools == "native"}
    return {
        "id": f"{RELAY}/{model.name}",
        "context_length": model.context,
        "max_completion_tokens": model.max_output,
        "pricing": dict(zip(("prompt", "completion"), (f"{r:.15f}" for r in rates), strict=True)),
        "supported_parameters": [name for name, does in takes.items() if does],
    }


async def complete_with_lent(
    service: Service, caller: Caller, request: Request, chat: LentRequest
) -> Response:
    if not is_metered(caller.account.name):
        message = "Only an account with credits can use the relay. Ask its operator for some."
        raise ChatError(403, message, "no_credits")
    service.check_accepting()
    if (model := await lent_model(chat.model.partition("/")[2])) is None:
        raise unknown_model(chat.model)
    call_id, asked = os.urandom(8).hex(), neutral_request(chat, model.origin)
    parts = _parts(model, asked, caller.account, call_id, streams=bool(chat.stream))
    return await Completion(chat, call_id).respond(request, parts)


async def _parts(
    model: RemoteModel, request: messages.Request, account: Account, call_id: str, *, streams: bool
) -> Parts:
    unsent: dict[str, list[str]] = {}
    news = asyncio.Event()

    def hear(kind: DeltaKind, text: str) -> None:
        if streams:
            unsent.setdefault(_FIELDS[kind], []).append(text)
            news.set()

    # The call goes on by itself, so that a slow reader holds no credits.
    call = asyncio.create_task(call_lent(model, request, account, hear))
    call.add_done_callback(lambda _: news.set())
    try:
        while unsent or not call.done():
            await news.wait()
            news.clear()
            if unsent:
                yield {field: "".join(unsent.pop(field)) for field in list(unsent)}
        finish = _finish(call.result(), model.origin, streams)
    except Exhausted:
        raise ChatError(402, "The account's credits are too low.", NO_CREDITS) from None
    except ModelError as error:
        if not error.billed:
            log("relay_failed", "error", call=call_id, account=account.name, error=str(error))
            raise told_of(error, model, request, call_id) from None
        finish = Finish({"refusal": error.detail}, "content_filter", error.billed.usage)
    finally:
        call.cancel()
    yield finish


def _finish(reply: Reply, origin: str, was_streamed: bool) -> Finish:
    message = reply.message
    rest: Json = {} if was_streamed else {"content": message.text}
    thought = "".join(part.text for part in message.parts if type(part) is Reasoning)
    if thought and not was_streamed:
        rest["reasoning_content"] = thought
    for call in message.calls:
        function = {"name": call.name, "arguments": call.arguments or "{}"}
        report = {"id": call.id, "type": "function", "function": function}
        rest.setdefault("tool_calls", []).append(report)
    if sealed := seal(message, origin):
        detail = {"type": "reasoning.encrypted", "format": SEAL_FORMAT, "data": sealed, "index": 0}
        rest["reasoning_details"] = [detail]
    reason = "length" if reply.cut_off else "tool_calls" if message.calls else "stop"
    cache = {"cached_tokens": reply.cached_tokens, "cache_write_tokens": reply.cache_write_tokens}
    return Finish(rest, reason, reply.usage, "credits" if reply.out_of_credits else None, cache)
