"""Floor: a hand-written agent loop on the official openai SDK."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from openai import AsyncOpenAI, AsyncStream
from openai.types.chat import ChatCompletionChunk

from bench.drivers.workloads import API_KEY, BASE_URL, PROMPT, Run, calculator, main, tool_schemas

Json = dict[str, Any]


async def read_turn(stream: AsyncStream[ChatCompletionChunk]) -> tuple[str, list[Json]]:
    text: list[str] = []
    calls: list[Json] = []
    async for chunk in stream:
        for choice in chunk.choices:
            text.append(choice.delta.content or "")
            for piece in choice.delta.tool_calls or ():
                assert piece.function
                if piece.index == len(calls):
                    function = {"name": piece.function.name, "arguments": ""}
                    calls.append({"id": piece.id, "type": "function", "function": function})
                calls[piece.index]["function"]["arguments"] += piece.function.arguments
    return "".join(text), calls


async def answer(call: Json) -> Json:
    result = await calculator(**json.loads(call["function"]["arguments"]))
    return {"role": "tool", "tool_call_id": call["id"], "content": result}


@asynccontextmanager
async def open_agent(model: str) -> AsyncIterator[Run]:
    tools = tool_schemas()
    async with AsyncOpenAI(base_url=BASE_URL, api_key=API_KEY) as client:

        async def run() -> str:
            messages: list[Any] = [{"role": "user", "content": PROMPT}]
            while True:
                stream = await client.chat.completions.create(
                    model=model, messages=messages, tools=tools, stream=True
                )
                text, calls = await read_turn(stream)
                if not calls:
                    return text
                messages.append({"role": "assistant", "tool_calls": calls})
                messages.extend(await asyncio.gather(*map(answer, calls)))

        yield run


if __name__ == "__main__":
    main(open_agent)
