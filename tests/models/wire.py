"""Small written streams in each protocol, and ways to set up and call a model."""

import json

from plait.models import open_model
from plait.models.messages import Message, Request, Text
from tests.kit.scripted import raw

APIS = ["openai-chat", "openai-responses", "anthropic", "gemini"]
SIGNATURE = "c2lnbmVkLWJ5LXRoZS1wcm92aWRlcg=="


def configure(home, url, api="openai-chat", model_id="m", name="m", **settings):
    """Add an entry to models.yaml. `url` ends in /v1, which two protocols add themselves."""
    path = home / "models.yaml"
    text = path.read_text() if path.exists() else ""
    file = json.loads(text) if text.startswith("{") else {"models": {}}
    base_url = url.removesuffix("/v1") if api in ("anthropic", "gemini") else url
    file["models"][name] = {"api": api, "base_url": base_url, "model_id": model_id, **settings}
    path.write_text(json.dumps(file))


def user(text, *attachments):
    return Message("user", (Text(text), *attachments))


async def ask(name=None, *, deltas=None, **request):
    model = open_model(name)
    await model.prepare(lambda *_: None)
    heard = [] if deltas is None else deltas
    request = Request(**{"messages": [user("Hello?")], **request})
    return await model.stream(request, lambda *delta: heard.append(delta))


def sse(*events):
    lines = (each if isinstance(each, str) else json.dumps(each) for each in events)
    return [f"data: {line}\n\n".encode() for line in lines]


def chunk(finish=None, **delta):
    return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}


def written(api, text="", *, thought="", calls=(), end="stop"):
    """A reply of 30 tokens in, 20 of them cached, and 7 out. `end`: stop, length or refusal."""
    return sse(*_WRITERS[api](text, thought, calls, end))


def turn(api, text="", **options):
    return raw(*written(api, text, **options))


def _halves(text):
    return [half for half in (text[: len(text) // 2], text[len(text) // 2 :]) if half]


def _chat(text, thought, calls, end):
    yield from (chunk(reasoning_content=half) for half in _halves(thought))
    yield from (chunk(content=half) for half in _halves(text))
    for index, (name, arguments) in enumerate(calls):
        opening = {"index": index, "id": f"call_{index}", "function": {"name": name}}
        yield chunk(tool_calls=[opening])
        for half in _halves(arguments):
            yield chunk(tool_calls=[{"index": index, "function": {"arguments": half}}])
    usage = {"prompt_tokens": 30, "completion_tokens": 7}
    usage["prompt_tokens_details"] = {"cached_tokens": 20}
    yield chunk("content_filter" if end == "refusal" else end) | {"usage": usage}
    yield "[DONE]"


def _responses(text, thought, calls, end):
    items = []
    if thought:
        item = {"type": "reasoning", "id": "rs_1", "encrypted_content": SIGNATURE}
        item["summary"] = [{"type": "summary_text", "text": thought}]
        items.append((item, "reasoning_summary_text", thought))
    if text:
        item = {"type": "message", "content": [{"type": "output_text", "text": text}]}
        items.append((item, "output_text", text))
    for number, (name, arguments) in enumerate(calls):
        item = {"type": "function_call", "call_id": f"call_{number}", "name": name}
        items.append((item | {"arguments": arguments}, "function_call_arguments", arguments))
    for index, (item, kind, whole) in enumerate(items):
        at = {"output_index": index}
        yield {"type": "response.output_item.added", "item": {"type": item["type"]}, **at}
        yield from ({"type": f"response.{kind}.delta", "delta": h, **at} for h in _halves(whole))
        yield {"type": "response.output_item.done", "item": item, **at}
    usage = {"input_tokens": 30, "output_tokens": 7, "input_tokens_details": {"cached_tokens": 20}}
    reason = {"length": "max_output_tokens", "refusal": "content_filter"}.get(end)
    response = {"usage": usage, "incomplete_details": reason and {"reason": reason}}
    yield {"type": f"response.{'incomplete' if reason else 'completed'}", "response": response}


def _anthropic(text, thought, calls, end):
    usage = {"input_tokens": 10, "cache_read_input_tokens": 20, "output_tokens": 1}
    yield {"type": "message_start", "message": {"usage": usage}}
    blocks = []
    if thought:
        deltas = [{"type": "thinking_delta", "thinking": half} for half in _halves(thought)]
        signed = {"type": "signature_delta", "signature": SIGNATURE}
        blocks.append(({"type": "thinking", "thinking": ""}, [*deltas, signed]))
        blocks.append(({"type": "redacted_thinking", "data": "c2VhbGVk"}, []))
    if text:
        deltas = [{"type": "text_delta", "text": half} for half in _halves(text)]
        blocks.append(({"type": "text", "text": ""}, deltas))
    for number, (name, arguments) in enumerate(calls):
        deltas = [{"type": "input_json_delta", "partial_json": h} for h in _halves(arguments)]
        blocks.append(({"type": "tool_use", "id": f"call_{number}", "name": name}, deltas))
    for index, (block, deltas) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield from ({"type": "content_block_delta", "index": index, "delta": d} for d in deltas)
        yield {"type": "content_block_stop", "index": index}
    reason = {"stop": "end_turn", "length": "max_tokens"}.get(end, end)
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 7}}
    yield {"type": "message_stop"}


def _gemini(text, thought, calls, end):
    parts = [{"text": half, "thought": True} for half in _halves(thought)]
    parts += [{"text": half} for half in _halves(text)]
    for number, (name, arguments) in enumerate(calls):
        part = {"functionCall": {"name": name, "args": json.loads(arguments or "{}")}}
        parts.append(part | {"thoughtSignature": SIGNATURE} if thought and not number else part)
    yield from ({"candidates": [{"content": {"parts": [part]}}]} for part in parts)
    usage = {"promptTokenCount": 30, "cachedContentTokenCount": 20}
    usage |= {"candidatesTokenCount": 4, "thoughtsTokenCount": 3}
    reason = {"stop": "STOP", "length": "MAX_TOKENS", "refusal": "SAFETY"}[end]
    yield {"candidates": [{"finishReason": reason}], "usageMetadata": usage}


_WRITERS = dict(zip(APIS, (_chat, _responses, _anthropic, _gemini), strict=True))
