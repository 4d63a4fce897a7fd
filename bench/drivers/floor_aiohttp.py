"""Floor: a hand-written agent loop on aiohttp and json."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import aiohttp

from bench.drivers.workloads import BASE_URL, PROMPT, Run, calculator, main, tool_schemas

Json = dict[str, Any]


async def read_turn(response: aiohttp.ClientResponse) -> tuple[str, list[Json]]:
    text: list[str] = []
    calls: list[Json] = []
    async for line in response.content:
        if not line.startswith(b"data: {"):
            continue
        for choice in json.loads(line[6:])["choices"]:
            text.append(choice["delta"].get("content") or "")
            for piece in choice["delta"].get("tool_calls", ()):
                index = piece.pop("index")
                if index == len(calls):
                    calls.append(piece)
                else:
                    calls[index]["function"]["arguments"] += piece["function"]["arguments"]
    return "".join(text), calls


async def answer(call: Json) -> Json:
    result = await calculator(**json.loads(call["function"]["arguments"]))
    return {"role": "tool", "tool_call_id": call["id"], "content": result}


@asynccontextmanager
async def open_agent(model: str) -> AsyncIterator[Run]:
    connector, tools = aiohttp.TCPConnector(limit=0), tool_schemas()
    async with aiohttp.ClientSession(connector=connector, raise_for_status=True) as http:

        async def run() -> str:
            messages: list[Json] = [{"role": "user", "content": PROMPT}]
            body = {"model": model, "messages": messages, "tools": tools, "stream": True}
            while True:
                async with http.post(f"{BASE_URL}/chat/completions", json=body) as response:
                    text, calls = await read_turn(response)
                if not calls:
                    return text
                messages.append({"role": "assistant", "tool_calls": calls})
                messages.extend(await asyncio.gather(*map(answer, calls)))

        yield run


if __name__ == "__main__":
    main(open_agent)
