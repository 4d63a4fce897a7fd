"""CPU microseconds to decode one streamed chunk of text, for each of the four protocols."""

import json
import time
from typing import Any, get_args

from plait.models.protocols import load_protocol
from plait.models.settings import Api

CHUNKS = 2000
REPEATS = 15
WORD = " word"

# Each has the fields that its provider really sends with every piece of text.
EVENTS: dict[Api, dict[str, Any]] = {
    "openai-chat": {
        "id": "chatcmpl-0123456789abcdefghijklmnopqrs",
        "object": "chat.completion.chunk",
        "created": 1_800_000_000,
        "model": "model-2027-01-01",
        "service_tier": "default",
        "system_fingerprint": "fp_0123456789",
        "choices": [
            {"index": 0, "delta": {"content": WORD}, "logprobs": None, "finish_reason": None}
        ],
        "usage": None,
    },
    "openai-responses": {
        "type": "response.output_text.delta",
        "sequence_number": 100,
        "item_id": f"msg_{'0123456789' * 5}",
        "output_index": 0,
        "content_index": 0,
        "delta": WORD,
        "logprobs": [],
        "obfuscation": "0123456789a",
    },
    "anthropic": {
        "type": "content_block_delta",
        "index": 0,
        "delta": {"type": "text_delta", "text": WORD},
    },
    "gemini": {
        "candidates": [{"content": {"parts": [{"text": WORD}], "role": "model"}, "index": 0}],
        "usageMetadata": {
            "promptTokenCount": 100,
            "candidatesTokenCount": 100,
            "totalTokenCount": 200,
            "promptTokensDetails": [{"modality": "TEXT", "tokenCount": 100}],
        },
        "modelVersion": "model-2027-01-01",
        "responseId": "0123456789abcdefghijklm",
    },
}


def microseconds_per_chunk(api: Api) -> float:
    """Each chunk comes in a read of its own, as when a model writes at its own pace."""
    event = EVENTS[api]
    name = f"event: {event['type']}\n" if "type" in event else ""
    chunk = f"{name}data: {json.dumps(event, separators=(',', ':'))}\n\n".encode()
    decoder = load_protocol(api)[1]("bench")
    heard: list[str] = []

    def listen(kind: str, text: str) -> None:
        heard.append(text)

    start = time.process_time()
    for _ in range(CHUNKS):
        decoder.feed(chunk)
        decoder.flush(listen)
    text = decoder.message().text
    seconds = time.process_time() - start
    if not text == "".join(heard) == WORD * CHUNKS:
        raise SystemExit(f"{api} decoded the wrong text")
    return seconds / CHUNKS * 1e6


def measure() -> dict[str, float]:
    rounds = [{api: microseconds_per_chunk(api) for api in get_args(Api)} for _ in range(REPEATS)]
    return {api: round(min(each[api] for each in rounds), 2) for api in get_args(Api)}


if __name__ == "__main__":
    print(json.dumps(measure()))
